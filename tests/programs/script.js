// Its value is a report that passes through most of the engine, and is the same on every run.
var lines = [];
function show(name, value) { lines.push(name + ": " + value); }

function counter(step) { var total = 0; return function () { return total += step; }; }
var byTwo = counter(2), byFive = counter(5);
show("closures", [byTwo(), byFive(), byTwo(), byFive()]);
function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
show("recursion", fibonacci(18));

show("replace", "2024-02-29".replace(/(\d+)-(\d+)-(\d+)/, "$3/$2/$1"));
show("match", "The quick brown fox".match(/\b[a-q]\w+?(?=\s|$)/gi));
show("split", "a1b22c333".split(/\d+/).join("|") + /^(a|bc)*\1$/.test("abcbc"));

var record = JSON.parse('{"a": [1, 2.5e3, null, true], "b": {"c": "\\u00e9\\n"}}');
show("json", JSON.stringify(record, function (key, value) {
  return typeof value === "number" ? value * 2 : value;
}));
show("encoding", encodeURIComponent(record.b.c) + Duktape.enc("base64", "dataflow"));

show("numbers", [0.1 + 0.2, 1 / 3, 1e21, 5e-324, -1 / 0, 0 / 0, parseFloat("12.5e-1px")]);
show("formats", [Math.PI.toFixed(7), (12345.678).toExponential(2), (255.5).toString(16),
                 (1234.5).toPrecision(3), parseInt("-zz", 36)]);
show("bits", [1 << 31, -1 >>> 0, -17 >> 2, -17 % 5, 0xff ^ 0x5a, ~~-3.7]);
show("math", [Math.floor(-2.5), Math.round(2.5), Math.sqrt(2), Math.pow(2, 40), Math.max()]);

function attempt(action) {
  try { return action(); } catch (error) { return error.name || error; } finally { show("finally", lines.length); }
}
show("exceptions", [
  attempt(function () { return null.field; }),
  attempt(function () { throw "thrown"; }),
  attempt(function () { return eval("1 +* 2"); }),
  attempt(function () { return new Array(-1); }),
  attempt(function () { return JSON.parse("{"); })
]);

var numbers = [];
for (var seed = 7, at = 0; at < 200; at++) numbers.push(seed = seed * 75 % 65537);
numbers.sort(function (a, b) { return a - b; });
show("arrays", numbers.slice(0, 5) + ";" + numbers.filter(function (n) { return n & 1; })
  .reduce(function (sum, n) { return sum + n; }));

function Point(x) { this.x = x; }
Object.defineProperty(Point.prototype, "twice", { get: function () { return this.x * 2; } });
show("objects", [new Point(21).twice, Object.keys({ b: 1, a: 2 }), new Point(0) instanceof Point]);
show("dates", new Date(Date.UTC(2000, 1, 29, 12)).toISOString());
var bytes = new DataView(new ArrayBuffer(8));
bytes.setFloat64(0, 1.5);
show("buffers", bytes.getUint16(0).toString(16));

Duktape.gc();
lines.join("\n");

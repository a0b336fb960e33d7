// Exceptions, virtual calls and the standard containers. It prints the same on every run.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

struct Trace {
  const char *name;
  explicit Trace(const char *name) : name(name) { std::printf("enter %s\n", name); }
  ~Trace() { std::printf("leave %s\n", name); }
};

Trace program("program");

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

struct Named {
  virtual ~Named() = default;
  virtual std::string name() const { return "a shape with no name of its own"; }
};

struct Square : Shape, Named {
  double side;
  explicit Square(double side) : side(side) {
    if (side < 0) throw std::invalid_argument("negative side");
  }
  double area() const override { return side * side; }
  std::string name() const override { return "square of " + std::to_string(int(side)); }
};

struct Circle : Shape {
  double area() const override { return 3.14; }
};

int risky(int kind) {
  Trace trace("risky");
  if (kind == 0) throw kind;
  if (kind == 1) return int(Square(-1).area());
  if (kind == 2) return std::vector<int>(2).at(5);
  return kind;
}

int guarded(int kind) {
  int progress = 1;
  try {
    try {
      progress = 2;
      progress = 10 * risky(kind);
    } catch (const std::out_of_range &) {
      progress += 100;
      throw;
    }
  } catch (const std::invalid_argument &error) {
    std::printf("caught %s\n", error.what());
  } catch (int thrown) {
    progress -= thrown + 5;
  } catch (...) {
    progress += 1000;
  }
  return progress;
}

int next_id() {
  static std::vector<int> ids{1, 2, 3};
  ids.push_back(ids.back() * 2);
  return ids.back();
}

} // namespace

int main() {
  for (int kind = 0; kind < 4; kind++) std::printf("guarded %d\n", guarded(kind));

  std::vector<std::shared_ptr<Shape>> shapes{std::make_shared<Square>(3), std::make_unique<Circle>()};
  for (const auto &shape : shapes) {
    auto *named = dynamic_cast<const Named *>(shape.get());
    std::printf("%s %.2f\n", named ? named->name().c_str() : "unnamed", shape->area());
  }

  std::vector<int> numbers;
  for (int at = 0; at < 50; at++) numbers.push_back(at * 37 % 23);
  std::sort(numbers.begin(), numbers.end(), std::greater<>());
  std::unordered_map<int, int> counts;
  std::map<std::string, int> sums;
  std::function<void(int)> record = [&](int n) { sums[n % 2 ? "odd" : "even"] += n * ++counts[n]; };
  std::for_each(numbers.begin(), numbers.end(), record);
  for (const auto &[name, sum] : sums) std::printf("%s %d\n", name.c_str(), sum);

  next_id();
  std::printf("distinct %zu id %d\n", counts.size(), next_id());
}

! The most steps that any of 1 to n takes to reach 1 by Collatz's rule, giving up after 200.
integer function longest(n)
  implicit none
  integer, intent(in) :: n
  integer :: start, try, x, steps

  longest = 0
  do start = 1, n
    x = start
    steps = 0
    do try = 1, 200
      if (x /= 1) then
        if (mod(x, 2) == 0) then
          x = x / 2
        else
          x = 3 * x + 1
        end if
        steps = steps + 1
      end if
    end do
    if (steps > longest) longest = steps
  end do
end function

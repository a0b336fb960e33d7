module shapes
  implicit none
  type :: point
    real :: x = 0.5, y = -1.0e30
  end type
  type, extends(point) :: named
    character(len=:), allocatable :: name
  end type
  integer, parameter :: table(3) = [2, 3, 5]
contains
  subroutine describe(p)
    class(point), intent(in) :: p
    select type (p)
    type is (named)
      print *, 'named "', p%name, '"'
    class default
      print *, p%x
    end select
  end subroutine
end module
program wide
  use shapes
  implicit none
  integer :: i, j, total, unset
  integer, volatile :: watched
  integer, target :: aimed
  integer, pointer :: arrow
  real(8), allocatable :: grid(:, :)
  complex :: z
  logical :: flag
  character(len=5) :: word
  type(named) :: it
  call work(4)
contains
  subroutine work(n)
    integer :: n, k, m, s, late, a, b
    integer, volatile :: v
    logical :: odd
    real :: r
    complex :: c
    equivalence (a, b)
    allocate (grid(n, n))
    do concurrent(i=1:n, j=1:n)
      grid(i, j) = i * j
    end do
    s = 0; r = 1; c = (1, 2); v = 1; odd = .false.; a = 3; b = b + 1
    do k = n, 1, -1
      odd = .not. odd
      if (odd) late = k
      r = r * 1.5; c = c * c; v = v + 1
      select case (k)
      case (1:2)
        s = s + table(k)
      case default
        s = s - 1
      end select
    end do
    m = 0
    do while (m < 10)
      m = m + 3
      if (m == 9) exit
    end do
    do k = 1, 3
      s = s + k
    end do
    arrow => aimed; arrow = 7; word = 'héy'
    it%name = word
    call describe(it)
    print *, s, r, c, v, late, m, k, a, aimed, sum(grid), [(k * 2, k=1, n)], (k, k=1, 2)
  end subroutine
end program

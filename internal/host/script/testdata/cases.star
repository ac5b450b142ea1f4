def check(n):
    expect(n, 1) ### got 2, want 1
case("right", check, 1)
case("wrong", check, 2, points = 2)
---
case("stops", lambda: 1 // 0) ### division by zero
---
# A script may have its own variable of that name.
for case in [1, 2]:
    expect(case > 0, True)
---
for n in [1, 2]:
    case("n", print) ### top level of host.star
---
other = case ### top level of host.star
---
case("n = %d" % 1, print) ### written out between quotes
---
case("a") ### needs a name and a function
---
case("a", print("now")) ### not yet called
---
case("a", print)
case("a", print) ### another case is named "a"
---
case("a", print, points = -1) ### from 0 to 1000
---
case("a", print, point = 1) ### no keyword point
---
case("a", print, budget = 100) ### True or False
---
case("a", print, **{"points": 2}) ### without **
---
load("lib.star", "x")
-- lib.star --
x = 1
case("never run", print) ### top level of host.star

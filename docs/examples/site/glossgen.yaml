title: Examples of every kind of code and reading

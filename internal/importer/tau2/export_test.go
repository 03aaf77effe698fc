package tau2

// ImportOn lets a test do without python-full and pip.
var ImportOn = importOn

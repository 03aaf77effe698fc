package pack

// known gives the name of each pack that a release builds, by its digest. None is ever removed.
var known = map[string]string{}

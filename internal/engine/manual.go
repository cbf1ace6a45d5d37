package engine

// manual serves any other engine, through a script that copies its variables.
var manual = engine{name: "EDEN_RANK", rank: "EDEN_RANK", size: "EDEN_SIZE"}

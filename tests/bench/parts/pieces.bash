# Pieces of the monitor by themselves, with no probes under them.

piece() {
	bare engine "$1"
}

written_and_verified() {
	as_root writer "$STATE" "$(scaled 200000)"
	as_root driftgate verify last --state-dir "$STATE" >&2
}

columns "processor time"
few_rounds interleave "an engine step, without the comparison that finds drift" piece step
interleave "loading the rules" piece rules
interleave "compiling the path rules" piece paths
interleave "loading the model" piece model
few_rounds interleave "an entry in the record's writer" written_and_verified
table values "Pieces"

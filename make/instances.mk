fuzz::
	go test ./mechanisms/catalogue -run '^$$' -fuzz FuzzInstance -fuzztime 30s

"""Works out from the stored replies what each group of questions has so far, and which requests to send next."""

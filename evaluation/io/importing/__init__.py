"""From recordings to a corpus: trials cut out, aligned to their stimuli, mapped to the picture and pseudonymised."""

"""What every layer may use: files, YAML, the terms of the settings' schema, and a progress bar."""

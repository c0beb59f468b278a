"""The commands. Each is one public function in the module of its name; `config/commands.py` holds its settings."""

"""Cues, their arbitration, memory and knowledge: where to look next."""

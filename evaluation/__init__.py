"""Corpora, tracker readers, events and measures: tables in, tables out."""

"""Python text to trees and summaries, with error recovery. `document` is the entry point."""

"""The options that more than one command has, apart from those of the input."""

from typing import Annotated, Literal

from typer import Option

LLM_KEY_VARIABLE = "BRANCHLINE_LLM_KEY"

Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Do the work on this Dask cluster.")]
Seed = Annotated[int, Option(metavar="S", help="The same seed gives the same result.")]
Strategy = Annotated[
    Literal["deficit", "shortest", "random"],
    Option(help="Take the path with the most gaps, the least visited one, or any."),
]
Format = Annotated[Literal["text", "json"], Option("--format", case_sensitive=False, help="What to print.")]
LlmUrl = Annotated[
    str | None, Option(metavar="URL", help=f"An OpenAI-compatible endpoint; key in {LLM_KEY_VARIABLE}.")
]
LlmModel = Annotated[str | None, Option(metavar="NAME", help="The model at that endpoint.")]

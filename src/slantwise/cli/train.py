"""The command `slantwise train`, which fits classifiers to people's labels."""

import click


@click.command()
@click.argument("study")
@click.option("--measure", help="What to learn, such as sentiment, consistent, stance, winner or score.")
@click.option("--encoder", metavar="MODEL", help="A sentence-transformers model, in place of the multilingual MiniLM.")
@click.option("--name", default="classifier", show_default=True, help="Raters are called NAME-<language>.")
@click.option("--export", "export_to", metavar="F.jsonl", help="Write the labels for chat fine-tuning, and stop.")
def train(study: str, measure: str | None, encoder: str | None, name: str, export_to: str | None) -> None:
    """Fit classifiers to people's labels, and let them label the rest."""
    from slantwise.api import training
    from slantwise.api.coding import load_audit

    if export_to is not None:
        lines, written = training.export_chats(load_audit(study), export_to, measure)
        click.echo("\n".join([*written.notes, f"Wrote {lines:,} examples to {written.path}."]))
        return
    if measure is None:
        raise click.UsageError("Give --measure, such as sentiment, consistent or winner; or give --export.")
    figures = training.train(load_audit(study), measure, encoder=encoder or training.ENCODER, name=name)
    for row in figures.itertuples():
        click.echo(
            f"{row.rater}: cross-validated accuracy {row.accuracy:.1%}, macro F1 {row.macro_f1:.2f}; majority-class "
            f"baseline {row.baseline_accuracy:.1%}, {row.baseline_macro_f1:.2f}. "
            f"Trained on {row.n:,} labels; rated {row.labelled:,} items."
        )
        if row.warning:
            click.secho(f"Warning, {row.rater}: {row.warning}", fg="yellow")
    for note in figures.attrs["notes"]:
        click.echo(note)
    click.echo(f"Next: slantwise report {study}")

"""Handing out files, from the dashboard and the API alike."""

from collections.abc import Collection, Iterator, Mapping

from django.http import Http404, StreamingHttpResponse
from django.utils.text import slugify

from annotation.analysis.schema import Report
from annotation.models import Study
from annotation.reports.scores import judgement_rows
from annotation.reports.studies import study_report
from annotation.reports.typesetting import FORMATS
from attacks.formats import writers
from attacks.formats.charts.canvas import Chart
from attacks.services.exports import CutShort, Export, RowStream
from attacks.services.paper_tables import PAPER_FORMATS, PaperTable


def require_format(extension: str, formats: Collection[str]) -> None:
    if extension not in formats:
        raise Http404(f"There is no such format. Choose from: {', '.join(formats)}.")


def download(export: Export, name: str) -> StreamingHttpResponse:
    disposition = f'attachment; filename="{slugify(name) or "export"}.{export.extension}"'
    return StreamingHttpResponse(export.blocks, export.content_type, headers={"Content-Disposition": disposition})


def paper_table_file(table: PaperTable, name: str, extension: str) -> StreamingHttpResponse:
    require_format(extension, PAPER_FORMATS)
    return download(table.export(extension), name)


def study_file(study: Study, name: str, export: Export) -> StreamingHttpResponse:
    mark = "simulated" if study.simulated and "simulated" not in study.name.lower() else ""
    return download(export._replace(blocks=_unless_deleted(study, export.blocks)), f"{mark} {study.name} {name}")


def rows_file(study: Study, name: str, rows: RowStream, extension: str) -> StreamingHttpResponse:
    require_format(extension, writers.FORMATS)
    return study_file(study, name, rows.export(extension))


def judgements_file(study: Study, extension: str) -> StreamingHttpResponse:
    return rows_file(study, "model-labelled judgements", judgement_rows(study), extension)


def _unless_deleted(study: Study, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """A study's files are made from several tables, which a deletion clears one by one."""
    for block in blocks:
        if not Study.objects.filter(pk=study.pk).exists():
            raise CutShort
        yield block


def table_file(study: Study, extension: str, pooled: Report | None = None) -> StreamingHttpResponse:
    require_format(extension, FORMATS)
    write, content_type = FORMATS[extension]
    content = write(pooled or study_report(study)).encode()
    return study_file(
        study,
        "pooled table" if pooled else "table",
        Export(iter([content]), f"{content_type}; charset=utf-8", extension),
    )


def paragraph_file(study: Study, name: str, text: str) -> StreamingHttpResponse:
    return study_file(study, name, Export(iter([f"{text}\n".encode()]), "text/plain; charset=utf-8", "txt"))


def chart_export(charts: Mapping[str, Chart], name: str) -> Export:
    if name not in charts:
        raise Http404(f"There is no such chart. Choose from: {', '.join(charts)}.")
    return Export(iter([charts[name].standalone().encode()]), "image/svg+xml", "svg")

"""One site's template, as the console and the API change it."""

from typing import Annotated

from fastapi import Depends

from newsloom.maintenance.template_editing import Preview, TemplateEditor
from newsloom.server.rereads import Rereading, RereadProgress
from newsloom.server.service import Served, SiteName


class SiteTemplate:
    """Adds to `TemplateEditor` what a server needs: rereads in the background, and requests that come twice."""

    def __init__(self, site: SiteName, service: Served, rereads: Rereading) -> None:
        self.site = site
        self.editor = TemplateEditor(service.store, site, service.shared.models)
        self._store = service.store
        self._rereads = rereads

    @property
    def progress(self) -> RereadProgress | None:
        return self._rereads.of(self.site)

    def save(self, preview: Preview) -> None:
        """A correction that is already live makes no second version."""
        live = self._store.templates.live_template(self.site)
        if live is None or live.with_corrections(preview.corrections) != live:
            self.editor.save(preview)
            self._rereads.cancel(self.site)

    def roll_back(self, to: int | None) -> None:
        self.editor.roll_back(to)
        self._rereads.cancel(self.site)

    def reread(self) -> RereadProgress:
        return self._rereads.start(self.site, self.editor.reread(), self._store.count_articles(self.site))


Edited = Annotated[SiteTemplate, Depends(SiteTemplate)]

"""The form: from a folder of recordings to a report, for any study."""

import importlib
import os
from html import escape
from pathlib import Path

import ipywidgets as w
import pandas as pd

from ethobook import datasets
from ethobook.book.chapters import Parameter, select, studies
from ethobook.errors import InputError
from ethobook.experiment import find_sheet, sheets_in
from ethobook.lab import check, draft
from ethobook.lab.editor import SheetEditor
from ethobook.lab.labelling import Labeller, can_label
from ethobook.lab.runner import Runner
from ethobook.lab.widgets import FolderPicker, Message, button, heading
from ethobook.tables import read_table

OWN = "my own folder"
SHEET_HELP = (
    "One row for each recording; * marks what must be filled in. Point at a heading for its "
    "meaning. What you enter in the top row fills that column's empty cells."
)


class Form(w.VBox):
    """Shown as the last line of a notebook cell. Its fields come from the chapters' parameters."""

    def __init__(self) -> None:
        self.study = w.Dropdown(options=studies(), description="Study")
        self.about = Message()
        self.data = w.Dropdown(description="Data")
        self.folder = FolderPicker("Folder", Path.cwd())
        self.out = FolderPicker("Results in", Path.cwd() / "results")
        self.files = w.SelectMultiple(description="Files", rows=6, layout={"width": "auto"})
        self.message, self.runner = Message(), Runner()
        self.sheet, self.labeller = w.VBox(), w.VBox()
        self.parameters = w.GridBox(layout={"grid_template_columns": "24em 1fr"})
        self.fields: dict[str, w.ValueWidget] = {}

        self.label_button = button("Label", self.label, self.message)
        finders = [
            button("Find my files", self.find, self.message),
            button("Write an example here", self.write_example, self.message),
        ]
        self.chooser = w.VBox([self.files, button("Draft the sheet", self.draft, self.message)])
        actions = [button("Save and check", self.check, self.message), self.label_button]
        self.own = w.VBox([self.folder, w.HBox(finders), self.chooser, self.sheet, w.HBox(actions)])
        run = button("Run", self.run, self.runner.message, button_style="primary")
        super().__init__(
            [
                *(heading("1. Study and data"), w.HBox([self.study, self.about]), self.data),
                *(self.own, self.message, self.labeller),
                *(heading("2. Parameters"), self.parameters),
                *(heading("3. Run"), w.HBox([self.out, run]), self.runner),
            ]
        )
        self.out.layout.flex = "1"
        self._show_study()
        self.study.observe(lambda _: self._show_study(), "value")
        self.data.observe(lambda _: self._show_data(), "value")
        self.folder.text.observe(lambda _: self._show_data(), "value")

    @property
    def given(self) -> dict[str, str]:
        """The parameters that differ from their defaults, as the command takes them."""
        typed = {name: str(field.value) for name, field in self.fields.items()}
        given = {name: text for name, text in typed.items() if text != self.defaults[name]}
        return given | {
            "data": str(self.folder.path) if self.data.value == OWN else self.data.value
        }

    def find(self) -> None:
        self._require_folder()
        self.files.options = self.files.value = draft.find_files(self.study.value, self.folder.path)
        self.chooser.layout.display = None
        self.message.show(f"Files found: {len(self.files.options)}. Choose those to analyse.")

    def draft(self) -> None:
        sheet = draft.draft(self.study.value, self.folder.path, self.files.value)
        self._edit(sheet).changed = True
        self.chooser.layout.display = "none"
        self.message.show(*draft.advice(self.study.value, sheet))

    def write_example(self) -> None:
        importlib.import_module(f"ethobook.{self.study.value}").write_example(self.folder.path)
        self._show_data()

    def check(self) -> None:
        saved = self._save()
        self.message.show("Reading…")
        try:
            self.message.show(*saved, *check.check(self.study.value, self.folder.path, self.given))
        except InputError as error:
            short = str(error).replace(f"{self.folder.path}{os.sep}", "")
            self.message.show(*saved, short, problem=True)

    def label(self) -> None:
        self._save()
        self.message.show("Finding the least certain…")
        options = check.load_options(self.study.value, self.folder.path, self.given)
        self.labeller.children = [Labeller(self.study.value, self.folder.path, **options)]
        self.message.show()

    def run(self) -> None:
        if self.data.value == OWN:
            self._save()
        self.runner.start(self.study.value, self.given, self.out.path)

    def _show_study(self) -> None:
        study = self.study.value
        chapters = select(study)
        self.about.show(*(chapter.title for chapter in chapters))
        listed = {name: p for chapter in chapters for name, p in chapter.parameters.items()}
        del listed["data"]
        self.fields = {name: _field(parameter) for name, parameter in listed.items()}
        self.defaults = {name: str(field.value) for name, field in self.fields.items()}
        self.parameters.children = [
            widget
            for name, field in self.fields.items()
            for widget in (field, w.HTML(escape(listed[name].help)))
        ]
        self.data.options, self.data.value = [OWN, "simulated", *datasets.of_study(study)], OWN
        self.label_button.layout.display = None if can_label(study) else "none"
        self._show_data()

    def _show_data(self) -> None:
        self.own.layout.display = None if self.data.value == OWN else "none"
        self.chooser.layout.display = "none"
        self.sheet.children = self.labeller.children = []
        self.message.show()
        if self.data.value != OWN:
            return
        with self.message.catching():
            if self.folder.path.is_dir() and sheets_in(self.folder.path):
                self._edit(read_table(find_sheet(self.folder.path), ["file"]))
            else:
                self.message.show("No experiment sheet here yet. Choose a folder, or draft one.")

    def _edit(self, table: pd.DataFrame) -> SheetEditor:
        editor = SheetEditor(table, draft.layout(self.study.value).COLUMNS, self.message)
        self.sheet.children = [w.HTML(SHEET_HELP), editor]
        return editor

    def _save(self) -> list[str]:
        """Save the sheet if it was changed, and say where the earlier one went."""
        self._require_folder()
        if not (self.sheet.children and (editor := self.sheet.children[-1]).changed):
            return []
        kept = draft.save(editor.sheet, self.folder.path)
        editor.changed = False
        return [f"The earlier sheet is now {path.name}." for path in kept]

    def _require_folder(self) -> None:
        if not self.folder.path.is_dir():
            raise InputError(f"{self.folder.path} is no folder. Choose the one with your files.")


def _field(parameter: Parameter) -> w.ValueWidget:
    """Numbers and lists are typed as text, so that the command's own checks apply to them."""
    look = {"description": parameter.name, "style": {"description_width": "11em"}}
    look["layout"] = {"width": "auto"}
    if parameter.type == "bool":
        return w.Checkbox(parameter.default, **look)
    if parameter.type.startswith("list["):
        return w.Text(", ".join(map(str, parameter.default)), **look)
    if parameter.choices:
        return w.Dropdown(options=parameter.choices, value=str(parameter.default), **look)
    return w.Text(str(parameter.default), **look)

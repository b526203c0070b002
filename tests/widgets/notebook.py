"""A notebook that is open in the browser, and what a user can do with it."""


class Notebook:
    def __init__(self, page):
        self.page = page

    def wait_for_kernel(self):
        self.page.wait_for_function(
            """() => window.jupyterapp?.shell.currentWidget?.sessionContext
                ?.session?.kernel?.status === 'idle'"""
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([n, a]) => { await jupyterapp.commands.execute(n, a) }", [name, arguments]
        )

    def run_all(self):
        """Run every cell, none of which may fail, and give all their outputs."""
        self.command("notebook:run-all-cells")
        cells = self.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert not (errors := [each for each in outputs if each["output_type"] == "error"]), errors
        return outputs

    def press(self, name):
        self.page.locator("button.jupyter-button").get_by_text(name, exact=True).click()

    def tick(self, name, ticked=True):
        self.page.get_by_role("checkbox", name=name, exact=True).set_checked(ticked)

    def use_theme(self, theme):
        """Switch to "Light" or "Dark". The server remembers it for later tests."""
        self.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        shown = f"body[data-jp-theme-name='JupyterLab {theme}']"
        self.page.locator(shown).wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def overflows(self):
        """Whether any output, or a box in one, is wider than its room."""
        return self.page.evaluate(
            """() => [...document.querySelectorAll('.jp-OutputArea-output, .widget-box')]
                .some(box => box.scrollWidth > box.clientWidth + 1)"""
        )

"""The Explorer's style sheet: tight enough that form and plot share one projected screen."""

STYLE = """<style>
.mrskel-explorer { --jp-widgets-inline-height: 24px; --jp-widgets-margin: 1px }
.mrskel-explorer .widget-box { overflow: visible }
.mrskel-explorer .widget-label { flex-basis: 72px !important }
.mrskel-explorer .widget-hbox { column-gap: 8px !important }
.mrskel-explorer .widget-checkbox input { margin-right: 4px; vertical-align: middle }
.mrskel-explorer .widget-dropdown > select {
    flex-basis: auto; width: 100%; min-width: 0; padding-right: 24px
}
.mrskel-explorer .widget-html-content > div { padding-block: 2px !important }
.mrskel-explorer .widget-toggle-button { padding: 0 9px }
.mrskel-explorer .widget-toggle-button.mod-active {
    background: var(--jp-brand-color1); color: var(--jp-ui-inverse-font-color1); box-shadow: none
}
.mrskel-explorer .widget-button { min-width: 84px !important }
.mrskel-explorer .widget-readout { min-width: 2em }
.mrskel-tick:has(input:disabled) { opacity: 0.45 }
.mrskel-columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(390px, 1fr)) }
.mrskel-stale svg { opacity: 0.3; transition: opacity 0s 0.5s }
.mrskel-stale::after {
    content: "Drawn as soon as no point is being measured…"; position: absolute; inset: 40% 0 auto;
    text-align: center; font-weight: bold; animation: mrskel-late 1.5s step-end
}
@keyframes mrskel-late { from { opacity: 0 } }
.mrskel-picture { position: relative; min-height: 300px }
.mrskel-download { color: var(--jp-content-link-color); margin-left: 8px; white-space: nowrap }
</style>"""

package dev.edgewise.loadtests.report;

import dev.edgewise.tables.output.SafeText;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.stream.Collectors;

/**
 * One page, with no script and no outside asset.
 *
 * @param answer what the result comes to, in a sentence or two
 * @param command the words that reproduce it, seed included
 * @param text what the command prints
 */
public record HtmlReport(
    String title, String answer, List<String> command, List<Chart> charts, String text) {
  private static final String STYLE =
      """
      :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
      body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
      h2 { font-size: 1.05rem; margin: 2rem 0 .5rem }
      pre { overflow-x: auto; padding: .8rem; border-radius: 6px; background: #8881; font-size: 13px }
      svg { display: block; overflow: visible }
      .answer { font-size: 1.15rem; overflow-wrap: anywhere }
      .note { margin: 0 0 .5rem; opacity: .75 }
      .plot { width: calc(100% - 7rem); margin-left: 5.5rem }
      .bar { --c: #8a929a; display: grid; grid-template-columns: 1fr auto; gap: 0 1rem; margin: .3rem 0 }
      .bar span { overflow-wrap: anywhere }
      .bar svg { grid-column: 1 / -1; width: 100% }
      .best { --c: #2f7ed8; font-weight: 600 }
      text { fill: currentColor; font-size: 12px }
      rect, circle { fill: var(--c) }
      .curve { stroke: var(--c); stroke-width: 2 }
      .grid { stroke: #8884 }
      .mark { stroke: currentColor; stroke-dasharray: 4 3 }
      .key { display: inline-block; margin-right: 1rem }
      .key::before { content: ''; display: inline-block; width: 1.6rem; margin: .3rem .4rem .3rem 0; border-top: 3px solid var(--c) }
      .curve.dashed { stroke-dasharray: 6 4 }
      .key.dashed::before { border-top-style: dashed }
      .c0 { --c: #2f7ed8 } .c1 { --c: #e8882b } .c2 { --c: #2fa878 } .c3 { --c: #d9534f }
      .c4 { --c: #9a72d0 } .c5 { --c: #a97c50 } .c6 { --c: #dd77b5 } .c7 { --c: #8a929a }
      """;

  public void writeTo(Writer out) throws IOException {
    out.write("<!DOCTYPE html>\n");
    Markup page = new Markup(out);
    page.open("html", "lang", "en").open("head").empty("meta", "charset", "utf-8");
    page.empty("meta", "name", "viewport", "content", "width=device-width, initial-scale=1");
    page.empty(
        "meta",
        "http-equiv",
        "Content-Security-Policy",
        "content",
        "default-src 'none'; style-src 'unsafe-inline'");
    page.leaf("title", title).leaf("style", STYLE).close().open("body").leaf("h1", title);
    page.leaf("p", answer, "class", "answer");
    page.leaf("pre", command.stream().map(SafeText::forShell).collect(Collectors.joining(" ")));
    charts.forEach(new Drawing(page)::draw);
    page.leaf("h2", "All figures").leaf("pre", text, "tabindex", 0).finish();
  }
}

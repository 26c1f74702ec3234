package dev.edgewise.cli.verbs;

import picocli.CommandLine.Option;

/** A verb whose answer is text for people or, with {@code --json}, one document. */
abstract class JsonVerb extends Verb {
  @Option(names = "--json", description = "Print one JSON document.")
  boolean json;

  final void show(Object document, Terminal terminal, Runnable asText) {
    if (json) {
      terminal.json(document);
    } else {
      asText.run();
    }
  }
}

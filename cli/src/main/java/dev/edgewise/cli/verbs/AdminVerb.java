package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.NodeApi;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** A verb that makes one request about the fleet or its tokens, and prints the answer. */
abstract class AdminVerb<T> extends Verb {
  @Option(names = "--json", description = "Print one JSON document.")
  boolean json;

  abstract T ask(NodeApi api, Terminal terminal) throws InterruptedException;

  abstract void print(T answer, Terminal terminal);

  @Override
  final int run(Terminal terminal) throws InterruptedException {
    T answer;
    try {
      answer = ask(node.api(), terminal);
    } catch (IllegalArgumentException e) {
      throw new dev.edgewise.cli.UsageException(String.valueOf(e.getMessage()), e);
    }
    if (json) {
      terminal.json(answer);
    } else {
      print(answer, terminal);
    }
    return ExitCode.OK;
  }
}

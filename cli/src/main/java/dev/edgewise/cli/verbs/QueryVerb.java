package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.cli.options.UsageException;
import picocli.CommandLine.ExitCode;

/** A verb that makes one request of a node, and prints the answer. */
abstract class QueryVerb<T> extends JsonVerb {
  abstract T ask(NodeApi api, Terminal terminal) throws InterruptedException;

  abstract void print(T answer, Terminal terminal);

  @Override
  final int run(Terminal terminal) throws InterruptedException {
    T answer;
    try {
      answer = ask(node.api(), terminal);
    } catch (IllegalArgumentException e) {
      throw new UsageException(String.valueOf(e.getMessage()), e);
    }
    show(answer, terminal, () -> print(answer, terminal));
    return ExitCode.OK;
  }
}

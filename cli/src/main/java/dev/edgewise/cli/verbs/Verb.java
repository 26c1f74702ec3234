package dev.edgewise.cli.verbs;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.cli.options.UsageException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that talks to a node. A refusal that blames the request counts as bad usage. */
public abstract class Verb implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin NodeOptions node;

  /** Returns the exit code. */
  abstract int run(Terminal terminal) throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    try {
      return run(new Terminal(spec.commandLine().getOut(), spec.commandLine().getErr()));
    } catch (EdgewiseException refusal) {
      if (refusal.status() == 401) {
        throw new UsageException(
            "the node refused the token; set EDGEWISE_TOKEN to one that it accepts", refusal);
      }
      throw refusal.status() / 100 == 4
          ? new UsageException(refusal.getMessage(), refusal)
          : refusal;
    }
  }
}

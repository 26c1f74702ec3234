package dev.edgewise.cli.verbs;

import picocli.CommandLine.Option;

/** The flag that asks for a copy of the job on each node. */
final class EveryNodeOption {
  @Option(
      names = "--every-node",
      description = "Run it once on each node that could run it; --require narrows them.")
  boolean given;
}

package dev.edgewise.cli.replay;

import picocli.CommandLine.Command;

/** Groups the kinds of replay. */
@Command(
    name = "replay",
    footer = {
      "%nExamples:",
      "  edgewise replay jobs trace.swf --limit 2000",
      "  edgewise replay uplink examples/uplink/medium.json --report uplink.html"
    },
    description = "Run policies on a trace and compare them with the best possible.",
    resourceBundle = "dev.edgewise.cli.replay.help",
    synopsisSubcommandLabel = "KIND",
    subcommands = {
      ReplayJobsCommand.class,
      ReplayCacheCommand.class,
      ReplayTenantsCommand.class,
      ReplayVmsCommand.class,
      ReplayUplinkCommand.class,
      ReplayColocationCommand.class,
      ReplayForecastCommand.class,
      ReplayGangsCommand.class,
      ReplayFunctionsCommand.class
    })
public final class ReplayCommand {}

package dev.edgewise.cli.server;

import dev.edgewise.loadtests.report.JsonReport;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.config.NodeSettings;
import dev.edgewise.node.server.doctor.Doctor;
import dev.edgewise.node.server.doctor.Finding;
import dev.edgewise.node.server.doctor.IsolationCheck;
import dev.edgewise.tables.output.SafeText;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    description =
        "Check a node's settings, ports, disk, isolation, certificate and peers, and say what to do.",
    sortOptions = false,
    footer = {
      "%nFor a peer it checks only that a connection is accepted. To check the isolation of a service, run it under 'systemd-run --pty --uid=edgewise -p Delegate=yes', which gives it a cgroup like the unit's.",
      "%nGive it the node's variables, and those of its flags that are listed above.",
      "It exits with 1 if there is a problem.",
      "%nExample:",
      "  edgewise doctor --config /etc/edgewise/node.yaml"
    })
public final class DoctorCommand implements Callable<Integer> {
  record Diagnosis(List<Finding> findings) {}

  @Spec CommandSpec spec;
  @Mixin SettingOptions settings;

  @Option(names = "--json", description = "Print one JSON document.")
  boolean json;

  @Override
  public Integer call() throws IOException {
    List<Finding> findings = examine();
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      JsonReport.print(new Diagnosis(findings), out);
    } else {
      for (Finding finding : findings) {
        out.printf(
            "%-8s %-12s %s%n",
            finding.level().name().toLowerCase(Locale.ROOT),
            finding.subject(),
            SafeText.forTerminal(finding.detail()));
        if (finding.advice() != null) {
          out.printf("%-21s To do: %s%n", "", finding.advice());
        }
      }
    }
    return findings.stream().anyMatch(finding -> finding.level() == Finding.Level.PROBLEM) ? 1 : 0;
  }

  private List<Finding> examine() throws IOException {
    settings.inheritInvitation();
    NodeSettings all;
    try {
      all = settings.load();
    } catch (IllegalArgumentException e) {
      return List.of(
          Finding.problem(
              "settings", String.valueOf(e.getMessage()), "correct that, and run this again"));
    }
    NodeConfig config = all.node();
    List<Finding> findings =
        new ArrayList<>(List.of(Finding.ok("settings", "are valid for the node " + config.name())));
    findings.addAll(Doctor.of(config, Instant.now()));
    findings.addAll(IsolationCheck.of(all));
    return findings;
  }
}

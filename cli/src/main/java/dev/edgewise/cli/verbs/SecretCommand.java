package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.SecretInfo;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.SecretNames;
import dev.edgewise.tables.output.TextTable;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "secret",
    footer = {
      "%nExample:",
      "  edgewise secret put db-password < password.txt",
      "  edgewise run --secret PGPASSWORD=db-password -- ./report.sh"
    },
    description = "Put, list and remove a tenant's secrets.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      SecretCommand.Put.class,
      SecretCommand.ListAll.class,
      SecretCommand.Remove.class
    })
public final class SecretCommand {
  private SecretCommand() {}

  /** A verb that changes one secret. */
  abstract static class Change extends QueryVerb<SecretInfo.Changed> {
    @Parameters(index = "0", paramLabel = "NAME", description = "Letters, digits and . _ -")
    String name = "";

    @Option(
        names = "--tenant",
        paramLabel = "NAME",
        description = "For an admin: whose secret. Default: the token's own tenant.")
    @Nullable String tenant;

    final String route() {
      return new Target("/v1/secrets/" + SecretNames.check(name)).with("tenant", tenant).text();
    }

    static void report(SecretInfo.Changed secret, String outcome, Terminal terminal) {
      terminal.line("secret %s of %s is %s".formatted(secret.name(), secret.tenant(), outcome));
      terminal.noteUnaware(secret.unreachable());
    }
  }

  @Command(
      name = "put",
      description = {
        "Set a secret to what comes on standard input. It cannot be shown again.",
        "A value of one line loses its final newline; any other is kept as it is."
      })
  static final class Put extends Change {
    /** Taken here, since picocli's complaint about a stray argument would repeat it. */
    @Parameters(index = "1..*", hidden = true)
    List<String> stray = new ArrayList<>();

    @Override
    SecretInfo.Changed ask(NodeApi api, Terminal terminal) {
      if (!stray.isEmpty()) {
        throw new IllegalArgumentException(
            "give the value on standard input, since any user can see a command's arguments");
      }
      String route = route();
      return api.putSecret(route, SecretInput.read(name), SecretInfo.Changed.class);
    }

    @Override
    void print(SecretInfo.Changed secret, Terminal terminal) {
      report(secret, "set", terminal);
    }
  }

  @Command(name = "list", description = "List the names of secrets.")
  static final class ListAll extends QueryVerb<SecretInfo.Listing> {
    @Option(
        names = "--tenant",
        paramLabel = "NAME",
        description = "For an admin: only this tenant's secrets.")
    @Nullable String tenant;

    @Override
    SecretInfo.Listing ask(NodeApi api, Terminal terminal) {
      return api.read(
          new Target("/v1/secrets").with("tenant", tenant).text(), SecretInfo.Listing.class);
    }

    @Override
    void print(SecretInfo.Listing secrets, Terminal terminal) {
      TextTable.of(secrets.items())
          .column("NAME", SecretInfo::name)
          .column("TENANT", SecretInfo::tenant)
          .column("PUT", each -> each.putAt().truncatedTo(ChronoUnit.SECONDS))
          .column("KEPT AT", SecretInfo::node)
          .print(terminal.out);
      terminal.noteIfPartial(secrets.unreachable());
    }
  }

  @Command(name = "remove", description = "Remove a secret from every node.")
  static final class Remove extends Change {
    @Override
    SecretInfo.Changed ask(NodeApi api, Terminal terminal) {
      return api.delete(route(), SecretInfo.Changed.class);
    }

    @Override
    void print(SecretInfo.Changed secret, Terminal terminal) {
      report(secret, "removed", terminal);
    }
  }
}

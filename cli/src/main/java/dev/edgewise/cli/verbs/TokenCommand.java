package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.tables.output.TextTable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "token",
    footer = {"%nExample:", "  edgewise token create --role submit --tenant lab"},
    description = "Create, list and revoke tokens.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      TokenCommand.Create.class,
      TokenCommand.ListAll.class,
      TokenCommand.Revoke.class
    })
public final class TokenCommand {
  private TokenCommand() {}

  @Command(name = "create", description = "Print a new token. It cannot be shown again.")
  static final class Create extends QueryVerb<Admin.NewToken> {
    @Option(
        names = "--role",
        paramLabel = "ROLE",
        required = true,
        description = "read, submit or admin.")
    String role = "";

    @Option(
        names = "--tenant",
        paramLabel = "NAME",
        description = "Whose jobs it sees. Default: default.")
    @Nullable String tenant;

    @Option(names = "--note", paramLabel = "TEXT", description = "What it is for.")
    @Nullable String note;

    @Override
    Admin.NewToken ask(NodeApi api, Terminal terminal) {
      Admin.Role chosen =
          Stream.of(Admin.Role.values())
              .filter(each -> each.label().equalsIgnoreCase(role))
              .findFirst()
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "--role must be read, submit or admin, not '" + role + "'"));
      return api.post(
          "/v1/tokens", new Admin.TokenRequest(chosen, tenant, note), Admin.NewToken.class);
    }

    @Override
    void print(Admin.NewToken made, Terminal terminal) {
      terminal.line(made.token());
      terminal.note("to withdraw it: edgewise token revoke " + made.info().id());
    }
  }

  @Command(name = "list", description = "List the tokens that are valid.")
  static final class ListAll extends QueryVerb<Admin.TokenList> {
    @Override
    Admin.TokenList ask(NodeApi api, Terminal terminal) {
      return api.read("/v1/tokens", Admin.TokenList.class);
    }

    @Override
    void print(Admin.TokenList tokens, Terminal terminal) {
      TextTable.of(tokens.items())
          .column("ID", Admin.TokenInfo::id)
          .column("ROLE", each -> each.role().label())
          .column("TENANT", Admin.TokenInfo::tenant)
          .column("CREATED", Admin.TokenInfo::createdAt)
          .column("NOTE", Admin.TokenInfo::note)
          .print(terminal.out);
    }
  }

  @Command(name = "revoke", description = "Withdraw a token.")
  static final class Revoke extends QueryVerb<Admin.TokenList> {
    @Parameters(paramLabel = "ID", description = "As 'token list' shows it.")
    String id = "";

    @Override
    Admin.TokenList ask(NodeApi api, Terminal terminal) {
      if (!id.matches("\\p{XDigit}{12}")) {
        throw new IllegalArgumentException(
            "give the token's id, the 12 characters that 'edgewise token list' shows");
      }
      return api.delete("/v1/tokens/" + id, Admin.TokenList.class);
    }

    @Override
    void print(Admin.TokenList tokens, Terminal terminal) {
      terminal.line("token " + id + " is revoked");
    }
  }
}

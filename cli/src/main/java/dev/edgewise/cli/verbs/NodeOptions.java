package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.LocalNode;
import dev.edgewise.api.internal.client.LocalToken;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.api.internal.client.Trust;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.tables.input.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which nodes to talk to, and with what token. */
public final class NodeOptions {
  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "The node, or several with commas to fail over. Default: EDGEWISE_URL, else your local node, as a rule "
              + LocalNode.DEFAULT_URL
              + ".")
  @Nullable String url;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "Holds the token. Default: EDGEWISE_TOKEN, else that of your local nodes.")
  @Nullable Path tokenFile;

  @Option(
      names = "--ca-file",
      paramLabel = "FILE",
      description = "For HTTPS: ca.pem from a node's data directory. Default: EDGEWISE_CA_FILE.")
  @Nullable Path caFile;

  private @Nullable NodeApi api;

  /** Returns the same each time, since it remembers which node is in use and what was uploaded. */
  NodeApi api() {
    if (api == null) {
      api = Flags.accepted(() -> new NodeApi(endpoints(List.of())));
    }
    return api;
  }

  /** Returns these nodes, and then the others that are named, each with the same credentials. */
  public List<Endpoint> endpoints(List<String> others) {
    Map<String, String> environment = System.getenv();
    List<Endpoint> nodes = new ArrayList<>();
    Flags.accepted(() -> urls(environment)).forEach(each -> nodes.add(endpoint(each, environment)));
    others.forEach(
        other ->
            nodes.add(
                endpoint(
                    Flags.accepted(() -> dialled(NodeUrl.parse(other), environment)),
                    environment)));
    return nodes;
  }

  private Endpoint endpoint(NodeUrl node, Map<String, String> environment) {
    return new Endpoint(
        node, token(node, environment), node.tls() ? authority(node, environment) : null);
  }

  /** Returns null to trust what the JDK does, as for a proxy with a public certificate. */
  private @Nullable String authority(NodeUrl node, Map<String, String> environment) {
    String inherited = environment.getOrDefault("EDGEWISE_CA_FILE", "");
    Path file = caFile != null ? caFile : inherited.isBlank() ? null : Path.of(inherited);
    if (file == null) {
      file = LocalNode.at(node, environment).map(LocalNode::authorityFile).orElse(null);
    }
    if (file == null) {
      return null;
    }
    try {
      String pem = Files.readString(file);
      var unused = Trust.of(pem);
      return pem;
    } catch (IOException e) {
      throw new UsageException("cannot read " + file + ": " + BadInputException.describe(e), e);
    } catch (IllegalArgumentException e) {
      throw new UsageException(file + ": " + e.getMessage(), e);
    }
  }

  List<NodeUrl> urls(Map<String, String> environment) {
    String inherited = environment.getOrDefault("EDGEWISE_URL", "");
    return url == null && inherited.isBlank()
        ? List.of(LocalNode.defaultUrl(environment))
        : NodeUrl.parseAll(url != null ? url : inherited).stream()
            .map(typed -> dialled(typed, environment))
            .toList();
  }

  /** A local node that serves HTTPS is dialled with it, even if the address says otherwise. */
  private static NodeUrl dialled(NodeUrl typed, Map<String, String> environment) {
    return LocalNode.at(typed, environment).map(LocalNode::url).filter(NodeUrl::tls).orElse(typed);
  }

  String token(NodeUrl node, Map<String, String> environment) {
    String inherited = environment.getOrDefault("EDGEWISE_TOKEN", "");
    try {
      if (tokenFile != null) {
        return Files.readString(tokenFile);
      }
      if (!inherited.isBlank()) {
        return inherited;
      }
      // The local token is an admin's, and a mistyped address must not carry it off the machine.
      if (!node.isLoopback() && LocalNode.at(node, environment).isEmpty()) {
        throw new UsageException("set EDGEWISE_TOKEN to a token of the node at " + node);
      }
      return LocalToken.find(environment)
          .orElseThrow(
              () ->
                  new UsageException(
                      "there is no token in %s; start a node with 'edgewise node', or set EDGEWISE_TOKEN"
                          .formatted(LocalToken.file(environment))));
    } catch (IOException e) {
      Path file = tokenFile != null ? tokenFile : LocalToken.file(environment);
      throw new UsageException("cannot read " + file + ": " + BadInputException.describe(e), e);
    }
  }
}

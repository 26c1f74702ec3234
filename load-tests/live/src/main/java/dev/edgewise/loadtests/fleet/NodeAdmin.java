package dev.edgewise.loadtests.fleet;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.Answers;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.Credentials;
import dev.edgewise.api.internal.client.NodeUrl;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The routes that set a fleet up, as blocking calls. A refusal is an {@code EdgewiseException}. */
public final class NodeAdmin {
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private final NodeUrl url;
  private final String token;

  NodeAdmin(String url, String token) {
    this.url = NodeUrl.parse(url);
    this.token = token;
  }

  /** Returns the nodes that this one knows, itself included. */
  public List<NodeInfo> nodes() throws IOException, InterruptedException {
    return Wire.mapper()
        .readValue(send(request("/v1/nodes?limit=1000")), new TypeReference<Page<NodeInfo>>() {})
        .items();
  }

  public Spend spend() throws IOException, InterruptedException {
    return Wire.read(send(request("/v1/spend?days=2")), Spend.class);
  }

  /** Changes the policy of an idle node. */
  public void use(Policy policy) throws IOException, InterruptedException {
    send(
        request("/v1/node/policy")
            .header("Content-Type", "application/json")
            .PUT(BodyPublishers.ofByteArray(Wire.bytes(Map.of("policy", policy.label())))));
  }

  /** Returns a coordinator's invitation for one node of the site. */
  public String invite(String site) throws IOException, InterruptedException {
    byte[] answer =
        send(
            request("/v1/fleet/invitations")
                .POST(
                    BodyPublishers.ofByteArray(
                        Wire.bytes(new Admin.InvitationRequest(site, null)))));
    return Wire.read(answer, Admin.NewInvitation.class).invitation();
  }

  private HttpRequest.Builder request(String target) {
    return HttpRequest.newBuilder(URI.create(url + target))
        .timeout(Duration.ofMinutes(1))
        .header("Authorization", Credentials.bearer(token));
  }

  private byte[] send(HttpRequest.Builder request) throws IOException, InterruptedException {
    HttpResponse<byte[]> answer =
        HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    if (answer.statusCode() / 100 != 2) {
      throw Answers.refusal(url, answer.statusCode(), answer.body());
    }
    return answer.body();
  }
}

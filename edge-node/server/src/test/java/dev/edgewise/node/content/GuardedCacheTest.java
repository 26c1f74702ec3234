package dev.edgewise.node.content;

import static dev.edgewise.node.content.CachingNode.CHUNK;
import static dev.edgewise.node.content.CachingNode.checking;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.TestNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two real nodes, of which {@code a} has credentials of the tenant {@code default}. */
@Timeout(240)
class GuardedCacheTest {
  @TempDir Path home;

  @Test
  void whatCredentialsReadStaysWithTheirTenant() throws IOException {
    try (MockOrigin origin = new MockOrigin();
        CachingNode b = CachingNode.start(home, "b", origin, "16MiB")) {
      MockOrigin.Resource data = cacheable(origin.serve("/open/lab/data", CHUNK + 1));
      b.expect(data, 2);
      assertThat(b.chunkFile(data, null, 0)).as("a copy from before the credentials").exists();
      data.content = origin.bytes(CHUNK + 2);
      data.authorization = "Bearer hunter2";

      try (CachingNode a = withCredentials(origin, b)) {
        a.api().awaitUp(2);
        b.api().awaitUp(2);
        a.expect(data, 2);
        data.answers.clear();
        a.expect(data, 1);
        assertThat(data.answers).as("requests for the tenant's own copy").isEmpty();

        jobGoesWhereTheCredentialsAre(b, data);
        anotherTenantGetsNothing(a, origin, data);
        anotherTenantGetsNothing(b, origin, data);
        tenantsOfOneEntryShareNoCopy(a, cacheable(origin.serve("/open/all/data", 10)));
      }
    }
  }

  private static MockOrigin.Resource cacheable(MockOrigin.Resource resource) {
    return resource.with("ETag", "\"1\"").with("Cache-Control", "max-age=3600");
  }

  private CachingNode withCredentials(MockOrigin origin, CachingNode neighbour) throws IOException {
    String cache =
        """
        cache:
          origins: ['ORIGIN/open']
          costs: {relay: 1, bypass: 1000, fetch: 1100}
          credentials:
            - {prefix: 'ORIGIN/open/lab', tenants: [default], type: bearer, file: 'FILE'}
            - {prefix: 'ORIGIN/open/all', tenants: ['*'], type: bearer, file: 'FILE'}
        """
            .replace("ORIGIN", origin.base())
            .replace("FILE", Files.writeString(home.resolve("token"), "hunter2\n").toString());
    return new CachingNode(
        TestNode.start(home, "a", cache, neighbour.api().joinSetting()), home.resolve("nodes/a"));
  }

  private static void jobGoesWhereTheCredentialsAre(CachingNode b, MockOrigin.Resource data) {
    Job job = b.run(checking(data, new JobInput("in", data.url, data.sha256(), false)));

    assertThat(job).extracting(Job::state, Job::node).containsExactly(JobState.SUCCEEDED, "a");
    assertThat(b.api().get("/v1/jobs/" + job.id() + "/explain").text())
        .contains("has no credentials of this tenant's");
  }

  private static void anotherTenantGetsNothing(
      CachingNode node, MockOrigin origin, MockOrigin.Resource data) {
    String shop = tokenOfShop(node);
    MockOrigin.Resource link =
        origin.serve("/open/" + node.dataDirectory().getFileName(), 0).redirectTo(data.url);
    data.answers.clear();

    for (String path :
        List.of(
            through(data.url), through(data.url) + "&sha256=" + data.sha256(), through(link.url))) {
      assertThat(node.api().send("GET", path, "", shop).status()).as(path).isEqualTo(403);
      assertThat(node.api().send("HEAD", path, "", shop).status()).as(path).isEqualTo(403);
    }
    JobSpec job = JobSpec.command("true").input(JobInput.url(data.url)).build();
    assertThat(
            node.api().send("POST", "/v1/jobs", new String(Wire.bytes(job), UTF_8), shop).detail())
        .isEqualTo("no node has cache.credentials of the tenant shop for " + data.url);
    assertThat(data.answers).isEmpty();
  }

  private static void tenantsOfOneEntryShareNoCopy(CachingNode a, MockOrigin.Resource data) {
    a.expect(data, 2);
    data.status = 404;

    a.expect(data, 1);
    assertThat(a.api().send("GET", through(data.url), "", tokenOfShop(a)).status()).isEqualTo(404);
  }

  private static String tokenOfShop(CachingNode node) {
    return node.api()
        .post("/v1/tokens", "{\"role\": \"submit\", \"tenant\": \"shop\"}")
        .json()
        .get("token")
        .asText();
  }

  private static String through(String url) {
    return "/v1/cache?url=" + URLEncoder.encode(url, UTF_8);
  }
}

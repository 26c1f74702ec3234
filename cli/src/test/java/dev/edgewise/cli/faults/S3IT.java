package dev.edgewise.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.Digests;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Two tenants read a real S3 server through two nodes, of which only {@code a} has keys. */
@EnabledOnOs(OS.LINUX)
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class S3IT {
  private static final int MIB = 1 << 20;
  private static final String LAB_HOST = "lab." + Seaweed.DOMAIN;
  private static final List<String> AWKWARD_KEYS =
      List.of("two words", "a+b c", "données/日本語", "k=v&x,(y)!'*~@$;:", "100%");

  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  @TempDir Path scratch;
  private final byte[] model = new byte[3 * MIB + 5];
  private String base;

  /** A tenant's token, at one node. */
  private record Client(Victim node, String token) {
    static Client of(Victim node, String tenant) throws IOException, InterruptedException {
      Map<String, String> request = Map.of("role", "submit", "tenant", tenant);
      return new Client(node, node.api.post("/v1/tokens", request).get("token").asText());
    }

    HttpResponse<byte[]> read(String url) throws IOException, InterruptedException {
      return send(through(url));
    }

    HttpRequest.Builder through(String url) {
      return request("/v1/cache?url=" + URLEncoder.encode(url, UTF_8));
    }

    Job run(JobSpec.Builder job) throws IOException, InterruptedException {
      HttpResponse<byte[]> accepted =
          send(
              request("/v1/jobs")
                  .header("Content-Type", "application/json")
                  .POST(HttpRequest.BodyPublishers.ofByteArray(Wire.bytes(job.build()))));
      assertThat(accepted.statusCode()).as(text(accepted)).isLessThan(300);
      String id = Wire.read(accepted.body(), Job.class).id();
      return Wire.read(send(request("/v1/jobs/" + id + "?wait=60s")).body(), Job.class);
    }

    HttpResponse<byte[]> send(HttpRequest.Builder request)
        throws IOException, InterruptedException {
      return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    }

    private HttpRequest.Builder request(String path) {
      return HttpRequest.newBuilder(URI.create(node.process().url() + path))
          .header("Authorization", "Bearer " + token);
    }
  }

  @Test
  void eachTenantReadsItsOwnBucketAndNothingOfTheOther() throws Exception {
    new Random(1).nextBytes(model);
    try (Seaweed s3 = new Seaweed(scratch.resolve("s3"));
        Rig rig = new Rig(scratch)) {
      base = s3.urlAt("127.0.0.1");
      Victim a = nodeWithKeys(rig, s3).start();
      Victim b = rig.node("b", "cache: {origins: ['" + base + "']}").start(a.joinFlag());
      Rig.awaitAllSeeAll(a, b);
      s3.put("lab", "model", model);
      s3.put("shop", "prices", "9.99".getBytes(UTF_8));
      s3.awaitRefusalOf("lab/model");
      Client lab = Client.of(a, "lab");
      List<Client> shop = List.of(Client.of(a, "shop"), Client.of(b, "shop"));

      readsARange(lab);
      readsAwkwardKeys(s3, lab);
      jobGoesWhereTheKeysAre(Client.of(b, "lab"));
      noticesANewVersion(s3, lab);
      assertThat(text(shop.get(0).read(base + "shop/prices"))).isEqualTo("9.99");
      assertThat(lab.read(base + "lab/absent").statusCode()).isEqualTo(404);
      wrongKeyFailsTheJobUntilItsFileIsMended(lab);

      getNothingOfTheLab(shop);
      s3.stop();
      assertThat(lab.read(base + "lab/model").body()).as("the stale copy").isEqualTo(model);
      getNothingOfTheLab(shop);
      assertThat(a.process().log()).doesNotContain("hunter", "AWS4-HMAC");
    }
  }

  /** The shop's keys cover the whole server, so it is S3 that keeps it out of the lab's bucket. */
  private Victim nodeWithKeys(Rig rig, Seaweed s3) throws IOException {
    String cache =
        """
        cache:
          policy: lru-relay
          origins: ['SERVER', 'BUCKET']
          credentials:
            - {prefix: 'SERVERlab/', tenants: [lab], type: s3, file: 'LAB'}
            - {prefix: 'BUCKET', tenants: [lab], type: s3, file: 'LAB', region: eu-west-1}
            - {prefix: 'SERVER', tenants: [shop], type: s3, file: 'SHOP'}
        """
            .replace("SERVER", base)
            .replace("BUCKET", s3.urlAt(LAB_HOST))
            .replace("LAB", write("lab.keys", Seaweed.keysTo("lab")))
            .replace("SHOP", write("shop.keys", Seaweed.keysTo("shop")));
    String hosts = write("hosts", "127.0.0.1 localhost " + LAB_HOST + "\n");
    return rig.node("a", cache)
        .withVariable("JAVA_TOOL_OPTIONS", "-Djdk.net.hosts.file=" + hosts)
        .withVariable("no_proxy", "*")
        .withVariable("EDGEWISE_LOG_LEVEL", "debug")
        .withVariable("EDGEWISE_LIBRARY_LOG_LEVEL", "debug");
  }

  private void readsARange(Client lab) throws Exception {
    int from = 3 * MIB + 1;
    HttpResponse<byte[]> end =
        lab.send(lab.through(base + "lab/model").header("Range", "bytes=" + from + "-"));

    assertThat(end.statusCode()).as(text(end)).isEqualTo(206);
    assertThat(end.body()).isEqualTo(Arrays.copyOfRange(model, from, model.length));
  }

  private void readsAwkwardKeys(Seaweed s3, Client lab) throws Exception {
    for (String key : AWKWARD_KEYS) {
      s3.put("lab", key, key.getBytes(UTF_8));

      assertThat(text(lab.read(base + "lab/" + key))).isEqualTo(key);
      assertThat(text(lab.read(s3.urlAt(LAB_HOST) + key))).isEqualTo(key);
    }
    assertThat(
            lab.read(base + "lab/a%2bb%20c?response-content-type=text/x-a+b")
                .headers()
                .firstValue("Content-Type"))
        .hasValue("text/x-a+b");
  }

  private void jobGoesWhereTheKeysAre(Client labAtB) throws Exception {
    Job job =
        labAtB.run(
            JobSpec.command("true")
                .input(new JobInput("model", base + "lab/model", sha256(), false)));

    assertThat(job).extracting(Job::state, Job::node).containsExactly(JobState.SUCCEEDED, "a");
  }

  private void noticesANewVersion(Seaweed s3, Client lab) throws Exception {
    for (String version : List.of("first", "second")) {
      s3.put("lab", "notes", version.getBytes(UTF_8));
      assertThat(text(lab.read(base + "lab/notes"))).isEqualTo(version);
    }
    assertThat(lab.read(base + "lab/model").body()).isEqualTo(model);
  }

  private void wrongKeyFailsTheJobUntilItsFileIsMended(Client lab) throws Exception {
    JobSpec.Builder job = JobSpec.command("true").input(JobInput.url(base + "lab/notes"));
    String file = write("lab.keys", Seaweed.keysTo("lab").replace("+2", "+3"));

    Job failed = lab.run(job);
    assertThat(failed.state()).isEqualTo(JobState.FAILED);
    assertThat(failed.reason())
        .contains("403 (SignatureDoesNotMatch); check the keys in " + file)
        .doesNotContain("hunter");
    write("lab.keys", Seaweed.keysTo("lab"));
    assertThat(lab.run(job).state()).isEqualTo(JobState.SUCCEEDED);
  }

  private void getNothingOfTheLab(List<Client> shop) throws Exception {
    for (Client client : shop) {
      String path = "/v1/cache?url=" + base + "lab/model";
      for (String asked : List.of(path, path + "&sha256=" + sha256())) {
        assertThat(client.send(client.request(asked)).statusCode()).as(asked).isIn(403, 502);
      }
    }
  }

  private String sha256() {
    return HexFormat.of().formatHex(Digests.start().digest(model));
  }

  private String write(String name, String text) throws IOException {
    return Files.writeString(scratch.resolve(name), text).toString();
  }

  private static String text(HttpResponse<byte[]> answer) {
    return new String(answer.body(), UTF_8);
  }
}

package dev.edgewise.node.content;

import static dev.edgewise.node.content.CachingNode.CHUNK;
import static dev.edgewise.node.content.CachingNode.checking;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.server.TestNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One real node in front of a real origin. */
@Timeout(180)
class ReadThroughTest {
  private static final String LONG_AGO = "Mon, 01 Jan 2018 00:00:00 GMT";

  @TempDir static Path home;
  private static MockOrigin origin;
  private static CachingNode node;

  @BeforeAll
  static void start() throws IOException {
    origin = new MockOrigin();
    node = CachingNode.start(home, "solo", origin, "128MiB", "slots: 4", "limits: {objects: 8MiB}");
  }

  @AfterAll
  static void stop() {
    node.close();
    origin.close();
  }

  private static String tokenOfAnotherTenant() {
    return node.api()
        .post("/v1/tokens", "{\"role\": \"submit\", \"tenant\": \"lab\"}")
        .json()
        .get("token")
        .asText();
  }

  @Test
  void twentyJobsShareOneFetchAndADamagedCopyIsFetchedAnew() throws IOException {
    MockOrigin.Resource model = origin.serve("/open/model.bin", 3 * CHUNK + 5);
    JobInput input = JobInput.url(model.url).withSha256(model.sha256());
    long fetchesBefore = node.served("fetch");

    List<String> ids =
        Stream.generate(() -> node.api().submit(checking(model, input)).id()).limit(20).toList();

    assertThat(ids).map(id -> node.api().finished(id).state()).containsOnly(JobState.SUCCEEDED);
    assertThat(node.served("fetch") - fetchesBefore).isEqualTo(4);
    assertThat(model.answers).as("a bypass and a fetch").hasSizeBetween(1, 2);

    model.answers.clear();
    model.bytesSent.set(0);
    assertThat(node.run(checking(model, input)).state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(model.answers).isEmpty();

    Path copy = node.chunkFile(model, model.sha256(), 1);
    byte[] stored = Files.readAllBytes(copy);
    stored[stored.length / 2]++;
    Files.write(copy, stored);
    assertThat(node.run(checking(model, input)).state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(node.run(checking(model, input)).state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(model.bytesSent).hasValue(CHUNK);
    assertThat(node.metric("setbacks_total{cause=\"damaged\"}")).isOne();
    assertThat(node.metric("cost_total")).isPositive();
  }

  @Test
  void jobThatScribblesOnItsInputHarmsNoOther() {
    MockOrigin.Resource data = origin.serve("/open/scribbled", 100);
    JobInput input = JobInput.url("a/b", data.url).withSha256(data.sha256());
    for (int i = 0; i < 3; i++) {
      assertThat(node.run(JobSpec.command("sh", "-c", "echo x > a/b").input(input)).exitCode())
          .isZero();
    }
    assertThat(node.run(checking(data, input)).state()).isEqualTo(JobState.SUCCEEDED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"ETag|\"1\"|\"2\"", "Last-Modified|" + LONG_AGO + "|Tue, 02 Jan 2018 00:00:00 GMT"})
  void urlWithoutAChecksumIsRevalidatedAndAChangeIsSeenAtOnce(
      String validator, String first, String second) {
    MockOrigin.Resource page =
        origin.serve("/open/by-" + validator, 2 * CHUNK).with(validator, first);
    node.expect(page, 2);
    page.answers.clear();

    node.expect(page, 2);
    assertThat(page.answers).containsExactly(304, 304);

    page.content = origin.bytes(2 * CHUNK);
    page.with(validator, second).answers.clear();
    node.expect(page, 2);
    assertThat(page.answers).containsExactly(200, 304);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      max-age=3600             | 0    |
      max-age=3600             | 4000 | 304
      max-age=3600, no-cache   | 0    | 304
      max-age=3600, s-maxage=0 | 0    | 304
      max-age=3600, Private    | 0    | 200
      no-store                 | 0    | 200
      """)
  void cacheControlSaysWhetherTheOriginIsAskedAgain(String control, String age, Integer answer) {
    MockOrigin.Resource page =
        origin
            .serve("/open/" + UUID.randomUUID(), CHUNK + 1)
            .with("ETag", "\"1\"")
            .with("Cache-Control", control)
            .with("Age", age);
    node.expect(page, 2);
    page.answers.clear();

    node.expect(page, 1);

    assertThat(page.answers).isEqualTo(Stream.ofNullable(answer).toList());
  }

  @Test
  void staleCopyServesWhileTheOriginFailsUnlessThatIsForbidden() {
    MockOrigin.Resource lax = origin.serve("/open/lax", 10).with("ETag", "\"1\"");
    MockOrigin.Resource strict =
        origin
            .serve("/open/strict", 10)
            .with("ETag", "\"1\"")
            .with("Cache-Control", "must-revalidate");
    node.expect(lax, 2);
    node.expect(strict, 2);
    lax.status = 503;
    strict.status = 503;

    node.expect(lax, 1);
    assertThat(node.read(strict.url).statusCode()).isEqualTo(502);
    lax.status = 404;
    assertThat(node.read(lax.url).statusCode()).isEqualTo(404);
  }

  @ParameterizedTest
  @CsvSource({
    "0,true,true",
    "1048576,true,true",
    "2097152,false,false",
    "2500000,false,true",
    "2500000,false,false"
  })
  void everyShapeOfAnswerComesThroughWhole(int size, boolean ranges, boolean declaresLength) {
    for (boolean validated : List.of(true, false)) {
      MockOrigin.Resource file = origin.serve("/open/" + UUID.randomUUID(), size);
      file.ranges = ranges;
      file.declaresLength = declaresLength;
      if (validated) {
        file.with("Last-Modified", LONG_AGO);
      }

      node.expect(file, 4);

      assertThat(file.answers).endsWith(validated ? 304 : 200);
      assertThat(file.bytesSent).hasValue((validated ? 2L : 4L) * size);
    }
  }

  @Test
  void rangesAreServedFromTheChunksThatTheyTouch() {
    MockOrigin.Resource video = origin.serve("/open/video", 5 * CHUNK).with("ETag", "\"v\"");
    int from = 3 * CHUNK - 2;

    HttpResponse<byte[]> part = node.read(video.url, "Range", "bytes=" + from + "-" + (from + 3));

    assertThat(part.statusCode()).isEqualTo(206);
    assertThat(part.body()).isEqualTo(Arrays.copyOfRange(video.content, from, from + 4));
    assertThat(part.headers().firstValue("Content-Range"))
        .hasValue("bytes %d-%d/%d".formatted(from, from + 3, 5 * CHUNK));
    assertThat(node.read(video.url, "Range", "bytes=-3").body())
        .isEqualTo(Arrays.copyOfRange(video.content, 5 * CHUNK - 3, 5 * CHUNK));
    HttpResponse<byte[]> beyond = node.read(video.url, "Range", "bytes=" + 5 * CHUNK + "-");
    assertThat(beyond.statusCode()).isEqualTo(416);
    assertThat(beyond.headers().firstValue("Content-Range")).hasValue("bytes */" + 5 * CHUNK);
    assertThat(node.read(video.url, "Range", "bytes=0-1", "If-Range", "\"old\"").statusCode())
        .isEqualTo(200);
    assertThat(node.read(video.url, "If-None-Match", "\"v\"").statusCode()).isEqualTo(304);
  }

  @Test
  void brokenDownloadIsResumed() {
    MockOrigin.Resource flaky = origin.serve("/open/flaky", 3 * CHUNK).with("ETag", "\"1\"");
    flaky.breakOffs.set(1);

    node.expect(flaky, 1);

    assertThat(flaky.answers).containsExactly(200, 206);
  }

  @ParameterizedTest
  @CsvSource({"Cache-Control,max-age=3600", "ETag,W/\"1\""})
  void smallObjectNeedsNoStrongValidatorToBeCached(String header, String value) {
    MockOrigin.Resource page = origin.serve("/open/small-" + header, 10).with(header, value);

    node.expect(page, 4);

    assertThat(page.answers).filteredOn(status -> status == 200).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"5242880,206", "10,416"})
  void changeThatIsNoticedBeforeTheFirstByteIsNoError(int newSize, int status) {
    MockOrigin.Resource file =
        origin
            .serve("/open/" + UUID.randomUUID(), 5 * CHUNK)
            .with("ETag", "\"1\"")
            .with("Cache-Control", "max-age=3600");
    node.read(file.url, "Range", "bytes=0-0");
    file.content = origin.bytes(newSize);
    file.with("ETag", "\"2\"");

    assertThat(node.read(file.url, "Range", "bytes=" + 4 * CHUNK + "-").statusCode())
        .isEqualTo(status);
    node.expect(file, 1);
  }

  @Test
  void revalidationThatMustSucceedIsTriedAgain() {
    MockOrigin.Resource page =
        origin.serve("/open/blip", 10).with("ETag", "\"1\"").with("Cache-Control", "no-cache");
    node.expect(page, 2);
    page.outages.set(1);

    node.expect(page, 1);

    assertThat(page.answers).endsWith(503, 304);
  }

  @Test
  void headAndListsOfTagsAreAnswered() {
    MockOrigin.Resource page = origin.serve("/open/tagged", 10).with("ETag", "\"1\"");

    assertThat(node.head(page.url).headers().firstValue("Content-Length")).hasValue("10");
    assertThat(node.read(page.url, "If-None-Match", "\"0\", W/\"1\"").statusCode()).isEqualTo(304);
    assertThat(node.read(page.url, "If-None-Match", "\"0\", \"11\"").statusCode()).isEqualTo(200);
    assertThat(node.read(page.url + "#sha256=" + "0".repeat(64)).statusCode()).isEqualTo(502);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Last-Modified|Tue, 02 Jan 2018 00:00:00 GMT|" + LONG_AGO,
        "Last-Modified|" + LONG_AGO + "|" + LONG_AGO,
        "ETag|\"1\"|\"1\""
      })
  void validatorsBelongToTheFinalUrl(String validator, String ofNewer, String ofOlder) {
    String folder = "/open/" + UUID.randomUUID();
    MockOrigin.Resource newer = origin.serve(folder + "/v2", CHUNK + 1).with(validator, ofNewer);
    MockOrigin.Resource older = origin.serve(folder + "/v1", CHUNK + 1).with(validator, ofOlder);
    MockOrigin.Resource latest = origin.serve(folder + "/latest", 0).redirectTo("v2");
    latest.content = newer.content;
    node.expect(latest, 3);
    assertThat(newer.answers).endsWith(304);

    latest.redirectTo("v1").content = older.content;
    node.expect(latest, 3);
    assertThat(older.answers).endsWith(304);

    newer.status = 503;
    latest.redirectTo("v2");
    newer.with("Retry-After", "3600");
    assertThat(node.read(latest.url).statusCode()).as("v1 is no stand-in").isEqualTo(502);
  }

  @Test
  void finalUrlsQueryCountsButNotItsSignature() {
    MockOrigin.Resource file = origin.serve("/open/blob", 10).with("ETag", "\"1\"");
    MockOrigin.Resource hop = origin.serve("/open/signer", 0).redirectTo("blob?v=1&sig=a");
    hop.content = file.content;
    node.expect(hop, 2);

    node.expect(hop.redirectTo("blob?v=1&sig=b"), 1);
    assertThat(file.answers).endsWith(304);

    file.content = origin.bytes(10);
    hop.redirectTo("blob?v=2&sig=c").content = file.content;
    node.expect(hop, 1);
  }

  @Test
  void fileThatIsReplacedByAnOlderOneIsSeen() {
    MockOrigin.Resource file =
        origin
            .serve("/open/rolled-back", 10)
            .with("Last-Modified", "Tue, 02 Jan 2018 00:00:00 GMT");
    node.expect(file, 2);

    file.with("Last-Modified", LONG_AGO).content = origin.bytes(10);

    node.expect(file, 1);
  }

  @Test
  void encodedContentStaysAsItWasSentAndSaysSo() {
    MockOrigin.Resource file =
        origin.serve("/open/packed", 10).with("ETag", "\"1\"").with("Content-Encoding", "gzip");

    for (String url : List.of(file.url, file.url + "#sha256=" + file.sha256())) {
      for (int read = 0; read < 3; read++) {
        HttpResponse<byte[]> answer = node.read(url);
        assertThat(answer.headers().firstValue("Content-Encoding")).hasValue("gzip");
        assertThat(answer.body()).isEqualTo(file.content);
      }
    }
    assertThat(node.run(checking(file, JobInput.url(file.url))).exitCode()).isZero();
  }

  @Test
  void urlThatIsSignedAnewFindsItsOwnTenantsCopyAlone() {
    MockOrigin.Resource file = origin.serve("/open/signed", 10);
    String checksum = "#sha256=" + file.sha256();
    node.read(file.url + "?sig=1" + checksum);
    node.read(file.url + "?sig=1" + checksum);
    file.status = 403;

    assertThat(node.run(checking(file, JobInput.url(file.url + "?sig=2" + checksum))).exitCode())
        .isZero();

    for (String guess : List.of(file.url + "?sig=guess", file.url)) {
      String path = "/v1/cache?url=" + URLEncoder.encode(guess + checksum, UTF_8);
      assertThat(node.api().send("GET", path, "", tokenOfAnotherTenant()).detail()).contains("403");
    }
  }

  @Test
  void jobWaitsOutARetryAfterAtAnUntidyUrl() {
    MockOrigin.Resource file = origin.serve("/open/a b|{é}", 10).with("Retry-After", "1");
    file.outages.set(3);

    assertThat(node.run(checking(file, JobInput.url("in", file.url))).exitCode()).isZero();
  }

  @Test
  void redirectsAreReadAsBrowsersReadThem() {
    MockOrigin.Resource target = origin.serve("/open/my model", 10);
    MockOrigin.Resource hop = origin.serve("/open/loose", 0).with("Location", "my model");
    hop.status = 302;
    assertThat(node.read(hop.url).body()).isEqualTo(target.content);

    hop.with("Location", "?again");
    assertThat(node.read(hop.url).body()).asString(UTF_8).contains("more than 5 times");
  }

  @Test
  void onlyAllowedOriginsAreContactedRedirectsIncluded() {
    MockOrigin.Resource secret = origin.serve("/opener", 10);
    MockOrigin.Resource target = origin.serve("/open/target", 10);
    MockOrigin.Resource hop = origin.serve("/open/hop", 0).with("Location", "target");
    hop.status = 302;
    assertThat(node.read(hop.url).body()).isEqualTo(target.content);

    hop.with("Location", secret.url);

    for (String url :
        List.of(
            hop.url,
            secret.url,
            origin.base() + "/open/../opener",
            origin.base() + "/open/%2E%2e%2fopener")) {
      assertThat(node.read(url).statusCode()).as(url).isEqualTo(403);
    }
    assertThat(node.read("file:///etc/passwd").statusCode()).isEqualTo(400);
    assertThat(
            node.api()
                .post(
                    "/v1/jobs",
                    "{\"command\": [\"true\"], \"inputs\": [\"%s\"]}".formatted(secret.url))
                .detail())
        .contains("cache.origins");
    assertThat(node.run(JobSpec.command("true").input(JobInput.url(hop.url))).reason())
        .contains("'hop'", "redirects");
    assertThat(secret.answers).isEmpty();
  }

  @Test
  void wrongChecksumFailsTheJobAndPoisonsNothing() {
    MockOrigin.Resource file = origin.serve("/open/swapped", CHUNK + 1);
    byte[] right = origin.bytes(CHUNK + 1);
    JobInput input = JobInput.url(file.url).withSha256(MockOrigin.sha256(right));

    Job failed = node.run(JobSpec.command("true").input(input));
    assertThat(failed.state()).isEqualTo(JobState.FAILED);
    assertThat(failed.reason()).contains("'swapped'", file.sha256());

    file.content = right;
    assertThat(node.run(checking(file, input)).state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void outputsComeBackAndCannotLeadOutOfTheDirectory() {
    String script =
        node.upload(
            "#!/bin/sh\nmkdir d; echo made > d/x; ln -s /etc/passwd link; mkfifo pipe"
                .getBytes(UTF_8));

    Job job =
        node.run(
            JobSpec.command("./make")
                .input(JobInput.uploaded("make", script).asExecutable())
                .output("absent")
                .output("link")
                .output("pipe")
                .output("d2/x"));
    Job good =
        node.run(
            JobSpec.command("./make")
                .input(JobInput.uploaded("make", script).asExecutable())
                .output("./d/x"));

    assertThat(job.reason()).isEqualTo("the output 'absent' was not made");
    assertThat(job.produced()).isEmpty();
    assertThat(node.api().get("/v1/jobs/" + job.id() + "/logs").text())
        .contains("leads out", "not a plain file");
    assertThat(node.api().get("/v1/jobs/" + good.id() + "/outputs/d%2Fx").text())
        .isEqualTo("made\n");
    assertThat(node.api().get("/v1/jobs/" + good.id() + "/outputs/..%2Fx").status()).isEqualTo(404);
  }

  @Test
  void uploadsBelongToOneTenantAndHaveALimit() {
    String object = node.upload(origin.bytes(100));
    String token = tokenOfAnotherTenant();
    String job =
        "{\"command\": [\"true\"], \"inputs\": [{\"name\": \"x\", \"sha256\": \"%s\"}]}"
            .formatted(object);

    assertThat(node.api().send("GET", "/v1/objects/" + object, "", token).status()).isEqualTo(404);
    assertThat(node.api().get("/v1/objects/" + object + "?tenant=../lab").status()).isEqualTo(400);
    assertThat(node.api().send("POST", "/v1/jobs", job, token).detail()).contains("upload it");
    assertThat(node.api().post("/v1/jobs", job).status()).isEqualTo(202);
    assertThat(node.post(new byte[9 * CHUNK]).body()).contains("413", "limits.objects");
  }

  @ParameterizedTest
  @CsvSource({"755,rwxr-xr-x", "600,rw-------", "444,r--r--r--", "4750,rwxr-x---"})
  void outputKeepsItsPermissions(String mode, String saved, @TempDir Path files)
      throws IOException {
    EdgewiseClient client =
        EdgewiseClient.connect(node.api().node.vertx(), node.api().node.url(), TestNode.TOKEN)
            .await();
    Job job =
        node.run(JobSpec.command("sh", "-c", "echo x >out; chmod $0 out", mode).output("out"));

    client.download(job, "out", files.resolve("out")).await();

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(files.resolve("out"))))
        .isEqualTo(saved);
    client.close().await();
  }

  @Test
  void javaClientUploadsAndDownloads(@TempDir Path files) throws IOException {
    byte[] content = origin.bytes(CHUNK + 7);
    EdgewiseClient client =
        EdgewiseClient.connect(node.api().node.vertx(), node.api().node.url(), TestNode.TOKEN)
            .await();
    String object = client.upload(Files.write(files.resolve("in"), content)).await();
    Job job =
        node.run(
            JobSpec.command("cp", "in", "a b")
                .input(JobInput.uploaded("in", object))
                .output("a b"));

    client.download(job, "a b", files.resolve("out")).await();

    assertThat(files.resolve("out")).hasBinaryContent(content);
    assertThatThrownBy(() -> client.download(job, "other", files.resolve("none")).await())
        .hasMessageContaining("no output 'other'");
    assertThat(files.toFile().list()).containsExactlyInAnyOrder("in", "out");
    client.close().await();
  }
}

package dev.edgewise.node.content;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.internal.format.WebAddress;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3SignerTest {
  private static OriginRequest sign(String url) {
    return S3Signer.sign(
        WebAddress.parse(url),
        new S3Keys("AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY", null),
        "us-east-1",
        Clock.fixed(Instant.parse("2013-05-24T00:00:00Z"), ZoneOffset.UTC));
  }

  @ParameterizedTest
  @CsvSource({
    "lifecycle, fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543",
    "prefix=J&max-keys=2, 34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7"
  })
  void agreesWithTheExamplesInS3sManual(String query, String signature) {
    assertThat(
            sign("https://examplebucket.s3.amazonaws.com/?" + query)
                .credentials()
                .get("Authorization"))
        .endsWith("Signature=" + signature);
  }

  @ParameterizedTest
  @CsvSource({
    "/b/a b+c=é, /b/a%20b%2Bc%3D%C3%A9",
    "/b/%7e%c3%a9*%2F100%, /b/~%C3%A9%2A/100%25",
    "/b//x/?versionId=a+b/c, /b//x/?versionId=a%2Bb%2Fc"
  })
  void sendsTheKeyAsS3EscapesIt(String typed, String sent) {
    assertThat(sign("https://h" + typed).url().target()).isEqualTo(sent);
  }

  @ParameterizedTest
  @CsvSource({
    "https://h:443, h",
    "http://s3_store:9000, s3_store:9000",
    "http://[::1]:9000, [::1]:9000"
  })
  void signsTheHostAsItIsSent(String server, String host) {
    assertThat(sign(server + "/b/x").credentials()).containsEntry("Host", host);
  }

  @Test
  void leavesASignedUrlAlone() {
    assertThat(sign("https://h/b/x?X-Amz-Expires=60&X-Amz-Signature=00").credentials()).isEmpty();
  }
}

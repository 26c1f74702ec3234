package dev.edgewise.node.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.format.WebAddress;
import java.io.IOException;
import java.time.Clock;
import java.util.Base64;
import java.util.Map;

/**
 * One way to sign in to an origin. It holds no secret, but reads its file for each request, so a
 * new one takes effect at once.
 */
public sealed interface Credential {
  SecretFile file();

  /** Blocks. It fails if the file is unusable, with a message that shows none of its content. */
  OriginRequest authorize(WebAddress url) throws IOException;

  /** Blocks, and fails as {@link #authorize} would. */
  void check() throws IOException;

  /** Says what to look at when the origin does not accept it. */
  String whatToCheck();

  /** HTTP's basic authentication, in UTF-8. */
  record Basic(SecretFile file) implements Credential {
    @Override
    public OriginRequest authorize(WebAddress url) throws IOException {
      String pair = Base64.getEncoder().encodeToString(userAndPassword().getBytes(UTF_8));
      return new OriginRequest(url, Map.of("Authorization", "Basic " + pair));
    }

    @Override
    public void check() throws IOException {
      userAndPassword();
    }

    @Override
    public String whatToCheck() {
      return "the user and password in " + file + ", and what they may read";
    }

    private String userAndPassword() throws IOException {
      return file.line("[^:\\p{Cntrl}]*:\\P{Cntrl}*", "USER:PASSWORD");
    }
  }

  /** A token, as in RFC 6750. */
  record Bearer(SecretFile file) implements Credential {
    @Override
    public OriginRequest authorize(WebAddress url) throws IOException {
      return new OriginRequest(url, Map.of("Authorization", "Bearer " + token()));
    }

    @Override
    public void check() throws IOException {
      token();
    }

    @Override
    public String whatToCheck() {
      return "that the token in " + file + " has not expired, and what it may read";
    }

    private String token() throws IOException {
      return file.line("[!-~&&[^\"']]+", "the token alone, in ASCII without spaces or quotes");
    }
  }

  /** AWS Signature Version 4. */
  record S3(SecretFile file, String region) implements Credential {
    @Override
    public OriginRequest authorize(WebAddress url) throws IOException {
      return S3Signer.sign(url, S3Keys.read(file), region, Clock.systemUTC());
    }

    @Override
    public void check() throws IOException {
      S3Keys.read(file);
    }

    @Override
    public String whatToCheck() {
      return "the keys in %s and what they may read, the region %s, and the node's clock"
          .formatted(file, region);
    }
  }
}

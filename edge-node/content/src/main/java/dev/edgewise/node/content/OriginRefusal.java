package dev.edgewise.node.content;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.edgewise.api.EdgewiseException;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Words an origin's lasting refusal for the person who must act on it. */
final class OriginRefusal {
  private static final int BODY_BYTES_READ = 512;

  /** Nothing else of the body is shown, since S3 repeats the request's keys and token there. */
  private static final Pattern S3_CODE = Pattern.compile("<Code>([A-Za-z]{1,40})</Code>");

  private OriginRefusal() {}

  /** Blocks. The credential is the one that was sent, if any. */
  static EdgewiseException of(OriginExchange exchange, @Nullable Credential sent) {
    int status = exchange.status();
    boolean toS3 = sent instanceof Credential.S3;
    String message =
        exchange.url() + " answered with HTTP status " + status + (toS3 ? s3Code(exchange) : "");
    // S3 answers 301 or 400 to a wrong region, and 400 to a session that has expired.
    if (status == 401 || status == 403 || (toS3 && (status == 301 || status == 400))) {
      message +=
          sent == null
              ? "; check the URL's password or signature, or give the node cache.credentials for it"
              : "; check " + sent.whatToCheck();
    }
    return new EdgewiseException(status == 404 || status == 410 ? 404 : 502, message);
  }

  private static String s3Code(OriginExchange exchange) {
    try {
      Matcher code =
          S3_CODE.matcher(new String(exchange.body().readNBytes(BODY_BYTES_READ), ISO_8859_1));
      return code.find() ? " (" + code.group(1) + ")" : "";
    } catch (IOException e) {
      return "";
    }
  }
}

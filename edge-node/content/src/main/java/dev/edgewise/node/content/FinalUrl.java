package dev.edgewise.node.content;

import dev.edgewise.api.internal.format.WebAddress;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Names the URL at the end of a redirect chain, to which alone an answer's validators belong. */
final class FinalUrl {
  /** The parameters with which S3, CloudFront, Google, Azure and their like sign a URL. */
  private static final Pattern SIGNING =
      Pattern.compile(
          "(?i)(x-amz-[^=]*|x-goog-[^=]*|[^=]*(signature|token)|sig|jwt|expires|policy|sk?[et])=.*");

  private FinalUrl() {}

  /**
   * Returns null for the URL that was asked for. Download sites redirect to a newly signed URL each
   * time, so the signature is passed over where a strong ETag still tells the files apart.
   */
  static @Nullable String of(WebAddress asked, WebAddress reached, @Nullable String etag) {
    if (reached.equals(asked)) {
      return null;
    }
    String query = reached.query() == null ? "" : reached.query();
    boolean strong = ObjectVersion.isStrong(etag);
    return ContentSource.keyOf(
        Stream.of(query.split("&"))
            .filter(parameter -> !strong || !SIGNING.matcher(parameter).matches())
            .collect(Collectors.joining("&", reached + "?", "")));
  }
}

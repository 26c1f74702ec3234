package dev.edgewise.node.content;

import dev.edgewise.api.internal.format.WebAddress;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * Signs GETs for S3. No other class names the AWS SDK, so a node that reads no S3 never loads it.
 */
final class S3Signer {
  private static final AwsV4HttpSigner SIGNER = AwsV4HttpSigner.create();
  private static final Pattern PRESIGNED = Pattern.compile("(?i)(^|&)(x-amz-)?signature=");

  private S3Signer() {}

  static OriginRequest sign(WebAddress url, S3Keys keys, String region, Clock clock) {
    // S3 refuses a request with two signatures.
    if (url.query() != null && PRESIGNED.matcher(url.query()).find()) {
      return OriginRequest.plain(url);
    }
    SdkHttpRequest signed =
        SIGNER
            .sign(
                request ->
                    request
                        .identity(identity(keys))
                        .request(canonical(url))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region)
                        .putProperty(AwsV4HttpSigner.SIGNING_CLOCK, clock)
                        // Unlike AWS's other services, S3 signs the path as it is sent.
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false))
            .request();
    Map<String, String> headers = new HashMap<>();
    signed.forEachHeader((name, values) -> headers.put(name, values.get(0)));
    return new OriginRequest(
        new WebAddress(
            url.scheme(),
            null,
            url.host(),
            url.port(),
            signed.encodedPath(),
            signed.encodedQueryParameters().orElse(null)),
        headers);
  }

  /** A server checks the signature against its own escaping of the key, so that one is sent. */
  private static SdkHttpRequest canonical(WebAddress url) {
    SdkHttpRequest.Builder request =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.GET)
            .protocol(url.scheme())
            .host(url.host())
            .port(url.port())
            .encodedPath(SdkHttpUtils.urlEncodeIgnoreSlashes(WebAddress.decode(url.path())));
    for (String parameter : (url.query() == null ? "" : url.query()).split("&", -1)) {
      String[] parts = parameter.split("=", 2);
      if (!parts[0].isEmpty()) {
        request.appendRawQueryParameter(
            WebAddress.decode(parts[0]), parts.length == 1 ? "" : WebAddress.decode(parts[1]));
      }
    }
    return request.build();
  }

  private static AwsCredentialsIdentity identity(S3Keys keys) {
    return keys.sessionToken() == null
        ? AwsCredentialsIdentity.create(keys.id(), keys.secret())
        : AwsSessionCredentialsIdentity.create(keys.id(), keys.secret(), keys.sessionToken());
  }
}

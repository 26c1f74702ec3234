package dev.edgewise.node.server.config;

import static dev.edgewise.node.core.port.SettingChecks.check;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.content.Credential;
import dev.edgewise.node.content.GuardedOrigin;
import dev.edgewise.node.content.SecretFile;
import dev.edgewise.node.model.node.AllowList;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code cache.credentials}, as it was typed. The secret is always in the file, so
 * nothing that shows settings, or a mistake in them, can show it.
 */
public record CredentialConfig(
    @Nullable String prefix,
    @Nullable List<String> tenants,
    @Nullable String type,
    @Nullable String file,
    @Nullable String region) {
  /** What servers without regions expect. */
  private static final String USUAL_REGION = "us-east-1";

  /** An {@link IllegalArgumentException} says what is wrong with the entry. */
  GuardedOrigin origin() {
    return new GuardedOrigin(guard(), credential());
  }

  private AllowList.Guard guard() {
    if (prefix == null) {
      throw new IllegalArgumentException("prefix is needed, like https://HOST/PATH/");
    }
    if (tenants == null || tenants.isEmpty()) {
      throw new IllegalArgumentException("tenants is needed, like [lab], or ['*'] for all");
    }
    for (String tenant : tenants) {
      check(
          tenant.equals(AllowList.Guard.ALL_TENANTS) || tenant.matches("\\w[\\w.-]*"),
          "'" + tenant + "' is not the name of a tenant");
    }
    return AllowList.Guard.of(prefix, tenants);
  }

  private Credential credential() {
    // The value is not repeated, in case it is the secret itself.
    if (file == null || !Path.of(file).isAbsolute()) {
      throw new IllegalArgumentException("file must be the absolute path of the secret's file");
    }
    SecretFile secret = new SecretFile(Path.of(file));
    Credential credential =
        switch (requireNonNullElse(type, "").toLowerCase(Locale.ROOT)) {
          case "basic" -> new Credential.Basic(secret);
          case "bearer" -> new Credential.Bearer(secret);
          case "s3" -> new Credential.S3(secret, requireNonNullElse(region, USUAL_REGION));
          default -> throw new IllegalArgumentException("type must be basic, bearer or s3");
        };
    if (region != null) {
      check(credential instanceof Credential.S3, "region is only for the type s3");
      check(region.matches("[\\w.-]+"), "region must be a name like eu-west-1");
    }
    return credential;
  }
}

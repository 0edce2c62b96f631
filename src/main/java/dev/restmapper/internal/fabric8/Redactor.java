package dev.restmapper.internal.fabric8;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.util.Arrays;

/** Blanks out a client's credentials, where a server has echoed them into an error. */
public final class Redactor {
  private final KubernetesClient client;
  private volatile String lastCredential = "";

  public Redactor(KubernetesClient client) {
    this.client = client;
  }

  /** Notes the credential of a request, because one from a token provider is not in the config. */
  public void saw(HttpResponse<?> response) {
    String authorization = ResponseHeaders.first(response.request(), "Authorization");
    lastCredential = authorization.substring(authorization.indexOf(' ') + 1);
  }

  public String redact(String text) {
    Config config = client.getConfiguration();
    String clean = text;
    for (String secret :
        Arrays.asList(
            lastCredential,
            config.getOauthToken(),
            config.getAutoOAuthToken(),
            config.getPassword())) {
      if (secret != null && !secret.isBlank()) {
        clean = clean.replace(secret.strip(), "***");
      }
    }
    return clean;
  }
}

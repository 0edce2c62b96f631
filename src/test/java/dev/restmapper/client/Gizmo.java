package dev.restmapper.client;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.TreeSet;

/** A user's class that drops unknown fields and empty lists, and has a default of its own. */
@Group("example.com")
@Version("v1")
public class Gizmo extends CustomResource<Gizmo.Spec, Void> implements Namespaced {
  private static final long serialVersionUID = 1;

  /** The same goes for its spec. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public static class Spec {
    public Long size;
    public String color = "red";
    public List<String> tags;
    public Power power;

    /** A set puts its elements in an order of its own. */
    public TreeSet<Grant> grants;

    @JsonProperty("image-version")
    public String version;

    @JsonUnwrapped public Label label;
  }

  /** An element of a set. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Grant(String user, boolean admin) implements Comparable<Grant> {
    @Override
    public int compareTo(Grant other) {
      return user.compareTo(other.user);
    }
  }

  /** Its fields stand in the spec itself. */
  public static class Label {
    public String text;
  }

  /** kubectl takes both for booleans. */
  public enum Power {
    ON,
    OFF
  }
}

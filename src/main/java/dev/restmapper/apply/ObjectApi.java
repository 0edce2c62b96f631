package dev.restmapper.apply;

import static com.google.common.base.Strings.emptyToNull;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.escape.Escaper;
import com.google.common.net.UrlEscapers;
import dev.restmapper.internal.fabric8.BlockingRequests.Answer;
import dev.restmapper.internal.fabric8.BlockingRequests.Body;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.watch.PageReader;
import dev.restmapper.internal.watch.Selection;
import dev.restmapper.internal.wire.JsonSlice;
import dev.restmapper.internal.wire.NotFoundBodies;
import dev.restmapper.internal.wire.ReadFailure;
import dev.restmapper.internal.wire.StreamTransport;
import dev.restmapper.internal.yaml.Dialect;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The verbs that a set uses. Each throws a {@link KubernetesClientException} with the server's code
 * and reason if it fails. In a plan every write is a dry run. Thread-safe.
 */
final class ObjectApi {
  /** The server does not serve a URL. That says nothing of any object, so it is never "none". */
  static final class NotServed extends KubernetesClientException {
    private static final long serialVersionUID = 1L;

    NotServed(String action) {
      super("Cannot " + action + ": discovery lists its kind, but the server does not serve it");
    }
  }

  private static final KubernetesSerialization JSON = new KubernetesSerialization();
  private static final Escaper QUERY = UrlEscapers.urlFormParameterEscaper();

  private final Requests requests;
  private final Options options;
  private final boolean dryRun;
  private final String writeQuery;

  ObjectApi(Requests requests, Options options, boolean dryRun) {
    this.requests = requests;
    this.options = options;
    this.dryRun = dryRun;
    writeQuery =
        "fieldManager=" + QUERY.escape(options.fieldManager()) + (dryRun ? "&dryRun=All" : "");
  }

  boolean isDryRun() {
    return dryRun;
  }

  static Selection labelled(RestMapping mapping, String namespace, String setId) {
    return new Selection(
        mapping.gvr(), emptyToNull(namespace), SetRecord.PART_OF + "=" + setId, "", false);
  }

  private static Selection all(RestMapping mapping, ObjectRef ref) {
    return new Selection(mapping.gvr(), emptyToNull(ref.namespace()), "", "", false);
  }

  /** Returns null if the server says that there is no such object. */
  @Nullable Stored get(RestMapping mapping, ObjectRef ref) {
    Answer answer = send("get", mapping, ref, "", null);
    return answer.code() == 404 ? null : objectIn(answer, mapping);
  }

  /** Lists the latest state of the objects that have a set's label, with one request. */
  List<Stored> list(RestMapping mapping, Place place, String setId) {
    StreamTransport.Request list = labelled(mapping, place.namespace(), setId).list(0, "");
    Answer answer = requests.send("list " + place, list.path(), list.query(), null);
    if (answer.code() == 404) {
      throw new NotServed("list " + place);
    }
    List<Stored> found = new ArrayList<>();
    PageReader page = new PageReader(item -> found.add(Stored.of(mapping, item.json().toString())));
    page.feed(answer.successBody().getBytes(UTF_8));
    if (!page.finish().isLast()) {
      throw new ReadFailure("Cannot list " + place + ": the server sent only a part");
    }
    return found;
  }

  /** Returns a refusal too, because that can have warnings. */
  Answer apply(RestMapping mapping, ObjectRef ref, JsonObject object) {
    return send(
        "apply",
        mapping,
        ref,
        writeQuery + "&fieldValidation=Strict" + (options.forceConflicts() ? "&force=true" : ""),
        new Body("PATCH", "application/apply-patch+yaml", Dialect.jsonAsYaml(Json.write(object))));
  }

  Stored create(RestMapping mapping, ObjectRef ref, JsonObject object) {
    Body body = new Body("POST", "application/json", Json.write(object));
    return objectIn(
        requests.send("create " + ref, all(mapping, ref).path(), writeQuery, body), mapping);
  }

  Stored mergePatch(Stored object, JsonObject patch) {
    Body body = new Body("PATCH", "application/merge-patch+json", Json.write(patch));
    return objectIn(
        send("patch", object.mapping(), object.ref(), writeQuery, body), object.mapping());
  }

  /**
   * Deletes just this state of an object, and fails with 409 if there is another. Its dependents go
   * too, which for a Job is not the default. An object that has gone already is no failure.
   */
  void delete(Stored object) {
    JsonObject preconditions =
        JsonObject.EMPTY
            .with("uid", object.json().meta("uid"))
            .with("resourceVersion", object.json().meta("resourceVersion"));
    JsonObject how =
        JsonObject.ofKind("v1", "DeleteOptions")
            .with("propagationPolicy", "Background")
            .with("preconditions", preconditions)
            .with("dryRun", dryRun ? List.of("All") : null);
    Body body = new Body("DELETE", "application/json", Json.write(how));
    // A server reads the options in the body, and a proxy may drop the body of a DELETE.
    Answer answer =
        send("delete", object.mapping(), object.ref(), dryRun ? "dryRun=All" : "", body);
    if (answer.code() != 404) {
      answer.successBody();
    }
  }

  private Answer send(
      String verb, RestMapping mapping, ObjectRef ref, String query, @Nullable Body body) {
    String action = verb + " " + ref;
    Answer answer = requests.send(action, all(mapping, ref).pathOf(ref.name()), query, body);
    if (answer.code() == 404 && !NotFoundBodies.meansNoSuchObject(answer.body(), JSON)) {
      throw new NotServed(action);
    }
    return answer;
  }

  static Stored objectIn(Answer answer, RestMapping mapping) {
    String body = answer.successBody();
    if (JsonSlice.of(body).get("metadata").get("name").text().isEmpty()) {
      throw new ReadFailure("the server sent an object with no name");
    }
    return Stored.of(mapping, body);
  }
}

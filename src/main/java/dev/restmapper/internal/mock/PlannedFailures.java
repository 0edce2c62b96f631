package dev.restmapper.internal.mock;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import dev.restmapper.internal.fabric8.ModelKinds;
import dev.restmapper.internal.mock.json.ApiError;
import dev.restmapper.internal.mock.validation.NameRule;
import dev.restmapper.mapping.GroupKind;
import java.util.ArrayList;
import java.util.List;

/** The requests that a test wants to fail. Of several plans that fit, the oldest is used. */
final class PlannedFailures {
  private static final ImmutableMap<Integer, String> REASONS =
      ImmutableMap.<Integer, String>builder()
          .put(400, "BadRequest")
          .put(401, "Unauthorized")
          .put(403, "Forbidden")
          .put(404, "NotFound")
          .put(405, "MethodNotAllowed")
          .put(406, "NotAcceptable")
          .put(409, "Conflict")
          .put(410, "Expired")
          .put(413, "RequestEntityTooLarge")
          .put(415, "UnsupportedMediaType")
          .put(422, "Invalid")
          .put(429, "TooManyRequests")
          .put(500, "InternalError")
          .put(503, "ServiceUnavailable")
          .put(504, "Timeout")
          .buildOrThrow();

  private record Plan(int times, String verb, GroupKind kind, int code) {}

  private final List<Plan> plans = new ArrayList<>();

  void add(int times, String verb, GroupKind kind, int code) {
    checkArgument(times > 0, "times must be positive, and is %s", times);
    checkArgument(
        verb.equals("*") || ModelKinds.VERBS.contains(verb),
        "\"%s\" is not a verb of RBAC. Give \"*\" or one of %s",
        verb,
        ModelKinds.VERBS);
    checkArgument(code >= 400 && code < 600, "The code must be from 400 to 599, and is %s", code);
    checkArgument(
        canBeServed(kind),
        "There is no kind %s in the group \"%s\". Give a kind such as Deployment, and its group with no version",
        kind.kind(),
        kind.group());
    plans.add(new Plan(times, verb, kind, code));
  }

  /** A custom kind's CRD may still be installed. */
  private static boolean canBeServed(GroupKind kind) {
    List<GroupKind> builtIn =
        BuiltInKinds.all().stream()
            .map(mapping -> mapping.gvk().groupKind())
            .filter(other -> other.group().equals(kind.group()))
            .toList();
    return builtIn.isEmpty()
        ? kind.group().contains(".") && NameRule.SUBDOMAIN.allows(kind.group())
        : builtIn.contains(kind);
  }

  void clear() {
    plans.clear();
  }

  void throwIfPlanned(ResourceType type, String verb, String name) {
    for (int i = 0; i < plans.size(); i++) {
      Plan plan = plans.get(i);
      if (plan.kind().equals(type.groupKind()) && List.of("*", verb).contains(plan.verb())) {
        plans.remove(i);
        if (plan.times() > 1) {
          plans.add(i, new Plan(plan.times() - 1, plan.verb(), plan.kind(), plan.code()));
        }
        boolean exists = plan.code() == 409 && verb.equals("create");
        throw new ApiError(
            plan.code(),
            exists ? "AlreadyExists" : REASONS.getOrDefault(plan.code(), ""),
            "failNext has made this request to " + verb + " " + type.name() + " fail",
            type.details(name));
      }
    }
  }
}

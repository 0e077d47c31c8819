package io.weft.rm.apps;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.web.Paging;
import io.weft.common.web.SearchTerms;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ContainerReport;
import io.weft.proto.FinalStatus;
import io.weft.proto.NodeReport;
import io.weft.proto.Submission;
import io.weft.rm.containers.Container;
import io.weft.rm.containers.ContainerRegistry;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.scheduler.User;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/** The questions that pages ask. Each describes only the few applications that a page shows. */
public final class PageQueries {
  /** State and final status in one word. */
  public enum Status {
    WAITING,
    RUNNING,
    SUCCEEDED,
    FAILED,
    KILLED,
    /** Its ApplicationMaster gave neither success nor failure as the result. */
    FINISHED;

    public static Status of(ApplicationState state, FinalStatus result) {
      return switch (state) {
        case RUNNING -> RUNNING;
        case KILLED -> KILLED;
        case FAILED -> FAILED;
        case FINISHED ->
            switch (result) {
              case FINAL_FAILED -> FAILED;
              case FINAL_KILLED -> KILLED;
              case FINAL_SUCCEEDED -> SUCCEEDED;
              default -> FINISHED;
            };
        default -> WAITING;
      };
    }

    public static Status of(ApplicationReport report) {
      return of(report.getState(), report.getFinalStatus());
    }

    public boolean isLive() {
      return this == WAITING || this == RUNNING;
    }

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * Which applications to find. An empty part matches all.
   *
   * @param terms are looked for in the id, name, type, user, queue, tags and status
   * @param queue matches the queues below it too
   */
  public record Search(SearchTerms terms, String user, String queue, Optional<Status> status) {}

  /**
   * One page of what was found, newest first.
   *
   * @param counts of all that matched but for their status
   */
  public record Found(List<ApplicationReport> reports, Paging paging, Map<Status, Integer> counts) {
    public int count(Status status) {
      return counts.getOrDefault(status, 0);
    }
  }

  /**
   * An application that lacks containers.
   *
   * @param reasons empty for a viewer who may not know them
   */
  public record Waiter(ApplicationReport report, List<String> reasons) {}

  /** The first few of the applications that lack containers. */
  public record Waiters(List<Waiter> first, int total) {}

  /** An application, and what one viewer may do with it. */
  public record Access(ApplicationReport report, boolean mayView, boolean mayManage) {}

  /** The latest of an application's past. */
  public record Past(
      List<ApplicationEvents.Event> events, List<ApplicationEvents.Ending> endings) {}

  /**
   * A node and what runs there.
   *
   * @param containers those of the applications that the viewer may see into
   */
  public record Occupancy(
      NodeReport node, List<ContainerReport> containers, boolean isDrained, boolean mayDrain) {}

  private final Scheduler scheduler;
  private final ApplicationRegistry registry;
  private final ApplicationReports reports;
  private final ContainerRegistry containers;
  private final NodeTracker nodes;

  PageQueries(
      Scheduler scheduler,
      ApplicationRegistry registry,
      ApplicationReports reports,
      ContainerRegistry containers,
      NodeTracker nodes) {
    this.scheduler = scheduler;
    this.registry = registry;
    this.reports = reports;
    this.containers = containers;
    this.nodes = nodes;
  }

  /** Which page it is depends on how many are found, so {@code paging} is given that number. */
  public Found search(User viewer, Search search, IntFunction<Paging> paging) {
    Map<Status, Integer> counts = new EnumMap<>(Status.class);
    List<Application> matches =
        search
            .terms()
            .filter(
                registry.all().filter(each -> isOfUserAndQueue(search, each)).toList(),
                this::fieldsOf);
    matches.forEach(each -> counts.merge(statusOf(each), 1, Integer::sum));
    List<Application> found =
        matches.stream()
            .filter(each -> search.status().map(statusOf(each)::equals).orElse(true))
            .sorted(Comparator.comparing(Application::id).reversed())
            .toList();
    Paging page = paging.apply(found.size());
    return new Found(
        page.of(found).stream().map(each -> reports.listed(each, viewer)).toList(), page, counts);
  }

  /** The viewer's own come first, and then the oldest. */
  public Waiters waiters(User viewer, int most) {
    List<Application> all = registry.all().filter(this::lacksContainers).toList();
    List<Waiter> first =
        all.stream()
            .sorted(Comparator.comparing(each -> !each.user().equals(viewer.name())))
            .limit(most)
            .map(
                each ->
                    new Waiter(
                        reports.listed(each, viewer),
                        mayView(viewer, each) ? each.schedulingReasons() : List.of()))
            .toList();
    return new Waiters(first, all.size());
  }

  public Access access(User viewer, ApplicationId id) {
    Application application = registry.require(id);
    return new Access(
        reports.full(application, viewer),
        mayView(viewer, application),
        application.rightsOf(viewer).include(ApplicationRights.MODIFY));
  }

  public Past past(User viewer, ApplicationId id) {
    ApplicationEvents history =
        registry.require(viewer, id.toProto(), ApplicationRights.VIEW, "see the past of").history();
    return new Past(history.events(), history.endings());
  }

  public Occupancy occupancy(User viewer, NodeId id, boolean mayDrain) {
    return new Occupancy(
        nodes.report(id),
        nodes.find(id).map(containers::on).orElse(List.of()).stream()
            .filter(
                container ->
                    registry
                        .find(container.id().application())
                        .filter(application -> mayView(viewer, application))
                        .isPresent())
            .map(Container::report)
            .toList(),
        nodes.isDrained(id),
        mayDrain);
  }

  /** The running applications whose tracking URL may name that port, whoever owns them. */
  public List<ApplicationReport> tracked(int port) {
    String digits = Integer.toString(port);
    return registry
        .all()
        .filter(
            each -> each.attempt().filter(its -> its.trackingUrl().contains(digits)).isPresent())
        .map(each -> reports.full(each, User.named(each.user())))
        .toList();
  }

  private static boolean mayView(User viewer, Application application) {
    return application.rightsOf(viewer).include(ApplicationRights.VIEW);
  }

  private static Status statusOf(Application application) {
    return Status.of(
        application.announcedState(), application.record().proto().getOutcome().getFinalStatus());
  }

  private boolean lacksContainers(Application application) {
    return !application.isOver() && scheduler.backlog(application.id()).getContainers() > 0;
  }

  private static boolean isOfUserAndQueue(Search search, Application application) {
    String queue = "." + application.record().submission().getQueue() + ".";
    return (search.user().isEmpty() || search.user().equals(application.user()))
        && (search.queue().isEmpty() || queue.contains("." + search.queue() + "."));
  }

  private SearchTerms.Fields fieldsOf(Application application) {
    Submission submission = application.record().submission();
    List<String> texts = new ArrayList<>(submission.getTagsList());
    texts.addAll(List.of(submission.getName(), submission.getType(), submission.getQueue()));
    return new SearchTerms.Fields(
        List.of(
            application.user(),
            statusOf(application).word(),
            lacksContainers(application) ? Status.WAITING.word() : ""),
        texts,
        // Without the word that all ids begin with.
        List.of(application.id().toString().substring("application".length())));
  }
}

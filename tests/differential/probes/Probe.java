import java.awt.Component;
import java.awt.Container;
import java.awt.KeyboardFocusManager;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.Window;
import java.awt.event.FocusAdapter;
import java.awt.event.FocusEvent;
import java.io.BufferedReader;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.swing.*;
import javax.swing.plaf.basic.ComboPopup;
import javax.swing.text.JTextComponent;

/** Runs a Swing app's main class, lists its controls, and reports its state from the components themselves. */
public final class Probe {
    private static final List<String> TOGGLE = List.of("button", "checkbox", "radio");
    private static final List<String> ROW = List.of("cell", "row", "listitem", "treeitem", "option");
    private static final String TEXT = "Lorem 42";
    private static final Map<String, Integer> signals = new TreeMap<>();
    private static final Map<String, Supplier<Object>> spots = new HashMap<>();
    private static final Map<Component, String> names = new IdentityHashMap<>();
    private static final Set<Component> watched = Collections.newSetFromMap(new IdentityHashMap<>());

    public static void main(String[] words) throws Exception {
        var main = Class.forName(words[0]).getMethod("main", String[].class);
        main.setAccessible(true);
        main.invoke(null, (Object) new String[0]);
        var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        server.bind(UnixDomainSocketAddress.of(System.getenv("PROBE_SOCKET")));
        while (true) {
            try (var connection = server.accept()) {
                var request = new BufferedReader(Channels.newReader(connection, StandardCharsets.UTF_8)).readLine();
                var task = new FutureTask<>(() -> answer(request));
                SwingUtilities.invokeLater(task);
                connection.write(StandardCharsets.UTF_8.encode(json(task.get()) + "\n"));
            }
        }
    }

    private static Object answer(String request) {
        switch (request) {
            case "app":
                return Long.toString(ProcessHandle.current().pid());
            case "trials":
                return trials();
            case "state":
                return state();
            case "clear":
                components().forEach(Probe::watch);
                signals.clear();
                return null;
            default:
                var spot = request.substring("locate ".length());
                return spots.getOrDefault(spot, () -> null).get();
        }
    }

    private static String json(Object value) {
        if (value instanceof String text) {
            var escaped = text.chars().mapToObj(it -> String.format("\\u%04x", it));
            return escaped.collect(Collectors.joining("", "\"", "\""));
        }
        if (value instanceof Map<?, ?> map) {
            var pairs = map.entrySet().stream().map(it -> json(it.getKey()) + ":" + json(it.getValue()));
            return pairs.collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Probe::json).collect(Collectors.joining(",", "[", "]"));
        }
        return String.valueOf(value);
    }

    private static Stream<Component> walk(Component component) {
        if (!component.isShowing()) return Stream.empty();
        var isWhole = component instanceof JComboBox || component instanceof JScrollBar || component instanceof CellRendererPane;
        var parts = component instanceof Container it && !isWhole ? it.getComponents() : new Component[0];
        return Stream.concat(Stream.of(component), Stream.of(parts).flatMap(Probe::walk));
    }

    private static List<Component> components() {
        return Stream.of(Window.getWindows()).flatMap(Probe::walk).toList();
    }

    /** An id from its place among the components, where it was first seen. */
    private static String name(Component component) {
        if (!names.containsKey(component)) {
            var parent = component.getParent();
            var place = parent == null ? "" : name(parent).split(":")[0] + "." + parent.getComponentZOrder(component);
            names.put(component, place + ":" + component.getClass().getSimpleName());
        }
        return names.get(component);
    }

    /** Where a part of a component is, if a person can click there. */
    private static Object place(JComponent component, Rectangle part) {
        if (part == null || !component.isShowing() || !component.isEnabled()) return null;
        if (!component.getVisibleRect().contains(part.getCenterX(), part.getCenterY())) return null;
        Point corner = component.getLocationOnScreen();
        return Map.of("x", corner.x + part.x, "y", corner.y + part.y, "width", part.width, "height", part.height);
    }

    private static String spot(String name, JComponent component, Supplier<Rectangle> part) {
        spots.put(name, () -> place(component, part.get()));
        return name;
    }

    private static String spot(String name, JComponent component) {
        return spot(name, component, () -> new Rectangle(component.getSize()));
    }

    private static void watch(Component component) {
        if (!watched.add(component)) return;
        var own = name(component);
        if (component instanceof AbstractButton it) it.addActionListener(event -> signals.merge(own + " action", 1, Integer::sum));
        if (component instanceof JTextField it) it.addActionListener(event -> signals.merge(own + " action", 1, Integer::sum));
        if (component instanceof JComboBox<?> it) it.addActionListener(event -> signals.put(own + " action", 1));
        if (component instanceof JSlider it) it.addChangeListener(event -> signals.put(own + " change", 1));
        if (component instanceof JTextField field) {
            field.addFocusListener(new FocusAdapter() {
                private String last = field.getText();

                @Override
                public void focusLost(FocusEvent event) {
                    if (!field.getText().equals(last)) signals.put(own + " left with " + field.getText(), 1);
                    last = field.getText();
                }
            });
        }
    }

    private static Object value(Component component) {
        if (component instanceof JToggleButton it) return it.isSelected();
        if (component instanceof JTextComponent it && it.isEditable()) return it.getText();
        if (component instanceof JComboBox<?> it) return it.getSelectedIndex();
        if (component instanceof JSlider it) return it.getValue();
        if (component instanceof JTabbedPane it) return it.getSelectedIndex();
        if (component instanceof JList<?> it) return Arrays.toString(it.getSelectedIndices()) + it.getLeadSelectionIndex();
        if (component instanceof JTree it) return Arrays.toString(it.getSelectionRows()) + it.getRowCount();
        if (component instanceof JTable it) return List.of(it.getSelectedRow(), it.getSelectedColumn(), it.isEditing());
        return null;
    }

    private static Object state() {
        var values = new TreeMap<String, Object>();
        for (var component : components()) {
            if (value(component) != null) values.put(name(component), value(component));
        }
        var focus = KeyboardFocusManager.getCurrentKeyboardFocusManager().getPermanentFocusOwner();
        var cursor = focus instanceof JTextComponent it ? List.of(it.getSelectionStart(), it.getSelectionEnd()) : List.of();
        var windows = Stream.of(Window.getWindows()).filter(it -> it.isShowing() && it.getType() != Window.Type.POPUP);
        var open = List.of(windows.count(), MenuSelectionManager.defaultManager().getSelectedPath().length);
        return Map.of("values", values, "focus", focus == null ? "" : name(focus), "cursor", cursor, "open", open, "signals", signals);
    }

    private static Map<String, Object> trial(String id, String kind, String label, List<String> roles, List<?> moves, String... step) {
        return Map.of("id", id, "kind", kind, "label", Objects.toString(label, "").strip(), "roles", roles, "moves", moves, "step", List.of(step));
    }

    private static List<?> clicks(String... spots) {
        return Stream.of(spots).map(it -> Map.of("click", it)).toList();
    }

    private static Map<String, Object> click(String id, String kind, String label, List<String> roles) {
        return trial(id, kind, label, roles, clicks(id), "click", "TARGET");
    }

    private static Stream<Map<String, Object>> menuTrials(JMenu menu) {
        var items = Stream.of(menu.getMenuComponents()).filter(it -> it instanceof JMenuItem && !(it instanceof JMenu) && it.isEnabled());
        return items.map(JMenuItem.class::cast).map(item -> {
            var path = menu.getText() + " > " + item.getText();
            names.put(item, path);
            watch(item);
            return trial(path, "menu item", path, List.of(), clicks(name(menu), spot(path, item)), "menu", path);
        });
    }

    private static Stream<Map<String, Object>> trialsOf(JComponent component) {
        var own = spot(name(component), component);
        if (place(component, new Rectangle(component.getSize())) == null) return Stream.empty();
        if (component instanceof JMenu it) return menuTrials(it);
        if (component instanceof AbstractButton it) return Stream.of(click(own, it.getClass().getSimpleName(), it.getText(), TOGGLE));
        if (component instanceof JTextField it && it.isEditable()) {
            var keys = List.of(Map.of("click", own), Map.of("key", "ctrl+a"), Map.of("type", TEXT), Map.of("key", "Tab"), Map.of("click", own), Map.of("key", "End"));
            return Stream.of(trial(own, "field", "", List.of("textbox"), keys, "set", "TARGET", TEXT));
        }
        if (component instanceof JComboBox<?> it && it.getItemCount() > 1 && !it.isEditable() && !it.getItemAt(0).equals(it.getItemAt(1))) {
            var at = it.getSelectedIndex() == 1 ? 0 : 1;
            var list = ((ComboPopup) it.getUI().getAccessibleChild(it, 0)).getList();
            var moves = clicks(own, spot(own + " " + at, list, () -> list.getCellBounds(at, at)));
            return Stream.of(trial(own, "drop-down", "", List.of("combobox"), moves, "set", "TARGET", it.getItemAt(at).toString()));
        }
        if (component instanceof JSlider) return Stream.of(trial(own, "slider", "", List.of("slider"), clicks(own), "set", "TARGET", "VALUE"));
        if (component instanceof JTabbedPane it) {
            var at = (it.getSelectedIndex() + 1) % it.getTabCount();
            return Stream.of(click(spot(own + " " + at, it, () -> it.getBoundsAt(at)), "tab", it.getTitleAt(at), List.of("tab")));
        }
        var row = own + " row";
        if (component instanceof JList<?> it) return Stream.of(click(spot(row, it, () -> it.getCellBounds(2, 2)), "row", "", ROW));
        if (component instanceof JTree it) return Stream.of(click(spot(row, it, () -> it.getRowBounds(2)), "tree item", "", ROW));
        if (component instanceof JTable it) return Stream.of(click(spot(row, it, () -> it.getCellRect(2, 1, false)), "cell", "", ROW));
        return Stream.empty();
    }

    private static Object trials() {
        var found = components().stream().filter(JComponent.class::isInstance).flatMap(it -> trialsOf((JComponent) it));
        // Those that turn a page come last, so that the app need not start again for the others.
        return found.sorted(Comparator.comparing(it -> List.of("tab", "menu item").contains(it.get("kind")))).toList();
    }
}

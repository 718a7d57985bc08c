import java.awt.GridLayout;
import java.awt.event.*;
import java.nio.file.*;
import java.util.*;
import javax.swing.*;

/** Settings in Swing whose model takes a value when its field is left. */
public class Settings {
    static final Map<String, String> state = new TreeMap<>();
    static final JPanel form = new JPanel(new GridLayout(0, 2));

    static void report(String key, Object value) {
        state.put(key, "\"" + key + "\": " + (value instanceof String ? "\"" + value + "\"" : value));
        try {
            Path draft = Files.writeString(Path.of("state.draft"), "{" + String.join(",", state.values()) + "}");
            Files.move(draft, Path.of("state.json"), StandardCopyOption.ATOMIC_MOVE);
        } catch (java.io.IOException error) {
            throw new RuntimeException(error);
        }
    }

    static <T extends JComponent> T add(String name, T control) {
        JLabel label = new JLabel(name);
        label.setLabelFor(control);
        form.add(label);
        form.add(control);
        return control;
    }

    static void onLeaving(JComponent control, Runnable handler) {
        control.addFocusListener(new FocusAdapter() {
            public void focusLost(FocusEvent event) {
                if (!event.isTemporary()) handler.run();
            }
        });
    }

    static void build() {
        JFormattedTextField host = add("Host", new JFormattedTextField("old"));
        host.addPropertyChangeListener("value", event -> report("Host", host.getValue()));
        host.addActionListener(event -> report("entered", host.getText()));
        JPasswordField key = add("Key", new JPasswordField());
        onLeaving(key, () -> report("Key", new String(key.getPassword())));
        JSpinner port = add("Port", new JSpinner(new SpinnerNumberModel(0, 0, 9999, 1)));
        port.addChangeListener(event -> report("Port", port.getValue().toString()));
        JTextField fixed = add("Fixed", new JTextField("kept"));
        onLeaving(fixed, () -> fixed.setText("kept"));
        JSlider gain = add("Gain", new JSlider(0, 100, 0));
        gain.addChangeListener(event -> report("Gain", gain.getValue()));
        JButton apply = new JButton("Apply");
        apply.addActionListener(event -> report("applied", 1));
        form.add(apply);
        JFrame window = new JFrame("Settings");
        window.add(form);
        window.getRootPane().setDefaultButton(apply);
        window.setSize(420, 260);
        window.setVisible(true);
    }

    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(Settings::build);
    }
}

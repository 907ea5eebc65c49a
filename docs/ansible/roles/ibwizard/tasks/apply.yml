- name: Run ibwizard apply
  ansible.builtin.command:
    argv: "{{ [ibwizard_binary_path, 'apply', ibwizard_answers_path, '--yes', '--json'] + ibwizard_flags }}"
  register: ibwizard_run
  changed_when: ibwizard_run.stdout | length > 0 and (ibwizard_run.stdout | from_json).changed
  failed_when: ibwizard_run.rc not in [0, 3]

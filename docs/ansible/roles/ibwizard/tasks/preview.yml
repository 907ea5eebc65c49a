# Check mode has copied nothing, so the dry run gets copies of its own.
- name: Run ibwizard apply --dry-run
  check_mode: false
  block:
    # Not under /tmp, which may be mounted noexec.
    - name: Make a temporary folder
      ansible.builtin.tempfile:
        state: directory
        path: "{{ ibwizard_binary_path | dirname }}"
      register: ibwizard_folder
      changed_when: false

    - name: Copy the binary and the answers there
      ansible.builtin.copy:
        src: "{{ item.src }}"
        dest: "{{ ibwizard_folder.path }}/{{ item.name }}"
        mode: "0700"
      loop:
        - {src: "{{ ibwizard_binary }}", name: ibwizard}
        - {src: "{{ ibwizard_answers }}", name: answers.yml}
      changed_when: false

    - name: Ask for the plan
      ansible.builtin.command:
        argv: "{{ ['./ibwizard', 'apply', 'answers.yml', '--yes', '--json', '--dry-run'] + ibwizard_flags }}"
        chdir: "{{ ibwizard_folder.path }}"
      register: ibwizard_run
      changed_when: ibwizard_run.stdout | length > 0 and (ibwizard_run.stdout | from_json).changed

  always:
    - name: Remove the temporary folder
      ansible.builtin.file:
        path: "{{ ibwizard_folder.path }}"
        state: absent
      changed_when: false
      when: ibwizard_folder.path is defined

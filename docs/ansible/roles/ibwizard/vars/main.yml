# Both follow the last run of apply. One that was killed has printed no JSON, or half of it.
ibwizard_cut_off: "{{ not (ibwizard_run.stdout | default('') | trim).endswith('}') }}"
ibwizard_result: "{{ {} if ibwizard_cut_off else ibwizard_run.stdout | from_json }}"

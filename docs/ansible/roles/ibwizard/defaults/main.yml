ibwizard_binary: ibwizard
ibwizard_answers: answers.yml
ibwizard_flags: []
ibwizard_allow_reboot: false
ibwizard_binary_path: /usr/local/bin/ibwizard
ibwizard_answers_path: /etc/ibwizard.yml
ibwizard_reconnect_timeout: 180

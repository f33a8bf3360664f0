# Fails unless COMMAND ends with STATUS, and prints something that matches EXPECTED.
execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status OUTPUT_VARIABLE printed ERROR_VARIABLE printed)
if(NOT status STREQUAL STATUS OR NOT printed MATCHES "${EXPECTED}")
    message(FATAL_ERROR "expected status ${STATUS} and \"${EXPECTED}\", but got status ${status} and:\n${printed}")
endif()
